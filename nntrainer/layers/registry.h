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
  std::function<std::unique_ptr<Layer>(SectionReader &reader)> create;
  std::vector<PropertyInfo> (*properties)() = nullptr;
  /// Of a type that a program adds: whether [Model] may name it as its `loss`.
  bool is_added_loss = false;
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

/// Adds a program's own type, which is in no family. It throws if the name is taken.
void add_layer_type(LayerType type);
std::vector<std::string_view> added_loss_names();

} // namespace nntrainer
