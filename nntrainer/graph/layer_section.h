#pragma once

#include "nntrainer/base/property.h"
#include "nntrainer/graph/tensor_types.h"
#include "nntrainer/layers/layer.h"

#include <memory>

namespace nntrainer {

/// `name` or `name(k)`: an output of another layer.
struct Connection {
  static constexpr size_t most_outputs = 65536;

  std::string layer;
  size_t output = 0;
};

template <> struct Value<Connection> {
  static Connection parse(std::string_view text, const Rule & = {});
  static std::string print(const Connection &connection);
  static std::string form() { return "name or name(k)"; }
};

/// The properties that every layer has.
struct CommonOptions {
  std::vector<Connection> input_layers;
  std::vector<Shape> input_shape;
  Activation activation = Activation::None;
  bool flatten = false;
  bool trainable = true;
  bool frozen = false;
  std::string shared_from;
  bool distribute = false;
  float clip_grad_by_norm = 0;
  std::optional<WeightType> weight_dtype;
  bool packed = true;
};

std::vector<PropertyInfo> common_properties();

/// A layer's section, read and checked.
struct LayerSection {
  explicit LayerSection(Section given);

  Section section;
  std::string type;
  CommonOptions options;
  std::unique_ptr<Layer> layer;
};

} // namespace nntrainer
