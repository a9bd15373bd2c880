#pragma once

#include "nntrainer/base/property.h"

#include <memory>

namespace nntrainer {

class Layer;

struct LayerType {
  std::string_view name;
  /// For the reference page: what it computes, its inputs and its weights, in Markdown.
  std::string_view summary;
  /// Reads the layer's own properties, and finishes the reader.
  std::unique_ptr<Layer> (*create)(SectionReader &reader);
  std::vector<PropertyInfo> (*properties)();
};

/// Defined in `layer_type.h` and instantiated in each layer's source file, so that a registry
/// needs nothing but the name of the class.
template <class L> LayerType layer_type();
using LayerTypeGetter = LayerType (*)();

/// The layers of one folder, and one heading of the reference page.
struct LayerFamily {
  LayerFamily(std::string_view title, std::span<const LayerTypeGetter> getters);

  std::string_view title;
  std::vector<LayerType> types;
};

std::span<const LayerFamily> layer_families();

/// Throws for an unknown type, with the nearest known one.
const LayerType &find_layer_type(std::string_view name);

} // namespace nntrainer
