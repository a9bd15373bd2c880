#pragma once

#include "nntrainer/layers/declaration.h"
#include "nntrainer/layers/step.h"

namespace nntrainer {

/// A layer holds its options and slots, and no tensor: it declares what it needs, and the engine
/// hands it views of the current size at each step. See docs/adding-a-layer.md.
class Layer {
public:
  virtual ~Layer() = default;

  /// Called once. It throws if the inputs do not fit; the graph adds the file and the section.
  virtual void declare(Declaration &d) = 0;

  /// Offers the layer the work of the only reader of its only output, in both directions. If that
  /// reader's traits suit it, it adds to its declaration what it then needs, and returns true.
  virtual bool absorb(Declaration &, const LayerSpec & /*follower*/) { return false; }

  virtual void forward(const Step &s) const = 0;

  /// Overwrites every gradient of an input or a weight that the step holds. It is called only if
  /// there is at least one, so a layer with a single input and no weights need not check.
  virtual void backward(const Step &) const {}
};

} // namespace nntrainer
