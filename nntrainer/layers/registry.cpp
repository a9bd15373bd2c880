#include "nntrainer/layers/registry.h"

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

const LayerType &find_layer_type(std::string_view name) {
  std::vector<std::string_view> known;
  for (const LayerFamily &family : layer_families())
    for (const LayerType &type : family.types) {
      if (type.name == name)
        return type;
      known.push_back(type.name);
    }
  const std::string hint = did_you_mean(name, known);
  fail("unknown layer type \"{}\"{}", name,
       hint.empty() ? "; the types are " + join(known, ", ") : hint);
}

} // namespace nntrainer
