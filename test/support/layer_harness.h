#pragma once

#include "nntrainer/base/section.h"
#include "nntrainer/layers/declaration.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

namespace nntrainer::test {

/// One configuration of a layer.
struct LayerCase {
  std::string type;
  /// "unit=5 | disable_bias=true".
  std::string properties;
  /// b:c:h:w, with one b throughout.
  std::vector<Shape> inputs;
  /// Random inputs are drawn from this range, and rounded down if they are `indices`.
  float low = -1, high = 1;
  /// The positions of inputs that hold indices or lengths, drawn from [0, index_limit).
  std::vector<size_t> indices;
  size_t index_limit = 0;
  /// The outputs that other layers would read, for layers that ask.
  size_t outputs_read = 1;
  /// The layout of the slots that take any.
  bool channels_last = false;
  size_t threads = 2;
};

size_t batch_of(const LayerCase &layer);
Section section_of(const LayerCase &layer, const std::string &name);

/// Whether the slot is an input or a weight whose gradient the layer can give.
bool has_gradient(const SlotSpec &slot);

using Values = std::vector<float>;

/// Runs a single layer as the engine would, with all values given and returned in planar order.
/// Outputs, gradients and scratch start as NaN between guards, and backward sees only what the
/// layer declared that it keeps.
class LayerHarness {
public:
  /// Weights start from their initializers. By default it runs on the fastest back end.
  explicit LayerHarness(const LayerCase &layer, const Kernels *kernels = nullptr);
  ~LayerHarness();

  const LayerSpec &spec() const;
  size_t weight_count() const;
  std::string weight_name(size_t index) const;
  Tensor weight(size_t index) const;
  void set_weight(size_t index, const Values &values);
  Shape output_shape(size_t index = 0) const;

  /// `label` is for layers that take one. Fewer samples than declared make a short batch.
  std::vector<Values> forward(const std::vector<Values> &inputs, bool training = true,
                              const Values &label = {});
  /// The loss that the last forward pass reported.
  double loss() const;

  /// An entry is empty for an input or weight that has no gradient.
  struct Gradients {
    std::vector<Values> inputs, weights;
  };
  /// After a training forward pass. A loss takes no output gradients. With `only`, all other
  /// gradients are pruned.
  Gradients backward(const std::vector<Values> &output_gradients = {}, Slot only = {});

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace nntrainer::test
