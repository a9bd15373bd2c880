#include "nntrainer/layers/registry.h"

#include "nntrainer/base/added_types.h"

namespace nntrainer {

// Each is the `registry.cpp` of its folder.
LayerFamily dense_layers();
LayerFamily convolution_layers();
LayerFamily pooling_layers();
LayerFamily activation_layers();
LayerFamily normalization_layers();
LayerFamily recurrent_layers();
LayerFamily attention_layers();
LayerFamily language_layers();
LayerFamily shape_layers();
LayerFamily arithmetic_layers();
LayerFamily preprocessing_layers();
LayerFamily loss_layers();

LayerFamily::LayerFamily(std::string_view title, std::span<const LayerTypeGetter> getters)
    : title{title} {
  for (LayerTypeGetter get : getters)
    types.push_back(get());
}

std::span<const LayerFamily> layer_families() {
  static const LayerFamily families[] = {
      dense_layers(),         convolution_layers(), pooling_layers(),       activation_layers(),
      normalization_layers(), recurrent_layers(),   attention_layers(),     language_layers(),
      shape_layers(),         arithmetic_layers(),  preprocessing_layers(), loss_layers(),
  };
  return families;
}

namespace {

AddedTypes<LayerType> &added_types() {
  static AddedTypes<LayerType> types;
  return types;
}

std::vector<std::string_view> built_in_names() {
  std::vector<std::string_view> names;
  for (const LayerFamily &family : layer_families())
    for (const LayerType &type : family.types)
      names.push_back(type.name);
  return names;
}

} // namespace

const LayerType &find_layer_type(std::string_view name) {
  for (const LayerFamily &family : layer_families())
    for (const LayerType &type : family.types)
      if (type.name == name)
        return type;
  if (const LayerType *type = added_types().find(name))
    return *type;
  const std::vector<std::string_view> known = added_types().after(built_in_names());
  const std::string hint = did_you_mean(name, known);
  fail("unknown layer type \"{}\"{}", name,
       hint.empty() ? "; the types are " + join(known, ", ") : hint);
}

void add_layer_type(LayerType type) {
  std::vector<std::string_view> taken = built_in_names();
  taken.insert(taken.end(), {"cross", "none"}); // as values of `loss`
  added_types().add(std::move(type), taken);
}

std::vector<std::string_view> added_loss_names() {
  std::vector<std::string_view> names = added_types().after({});
  std::erase_if(names, [](std::string_view name) { return !find_layer_type(name).is_added_loss; });
  return names;
}

} // namespace nntrainer
