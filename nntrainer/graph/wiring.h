#pragma once

#include "nntrainer/graph/execution_order.h"
#include "nntrainer/graph/layer_section.h"

namespace nntrainer {

/// A layer whose connections are resolved, and whose shapes are not yet known.
struct WiredLayer : LayerSection {
  WiredLayer(Section section, std::string origin, size_t position)
      : LayerSection{std::move(section)}, origin{std::move(origin)}, position{position} {}

  /// The section that the user wrote, and its position; they differ for a generated layer.
  std::string origin;
  size_t position;
  /// Empty for a model input.
  std::vector<Port> inputs;
  /// One more than the highest output that is read; 0 if the model ends here.
  size_t outputs_read = 0;
};

/// Makes the layers, with those that `activation` and `flatten` stand for, in execution order.
std::vector<WiredLayer> wire_layers(std::span<const Section> sections);

/// A layer that the user did not write, made on behalf of `parent`.
WiredLayer generated_layer(const WiredLayer &parent, std::string name, std::vector<Setting> keys);

} // namespace nntrainer
