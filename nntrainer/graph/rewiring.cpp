#include "nntrainer/graph/rewiring.h"

#include "nntrainer/base/reachable.h"

namespace nntrainer {

void name_all_inputs(std::span<Section> layers) {
  for (size_t position = 1; position < layers.size(); ++position) {
    Section &layer = layers[position];
    const Setting *type = layer.find("type");
    if (inputs_of(layer).empty() && !layer.find("input_shape") &&
        !(type && lower_case(type->value) == "input"))
      layer.set("input_layers", layers[position - 1].name);
  }
}

std::vector<Connection> inputs_of(const Section &layer) {
  return SectionReader{layer}
      .read_key<std::vector<Connection>>("input_layers")
      .value_or(std::vector<Connection>{});
}

void set_inputs(Section &layer, std::span<const Connection> inputs) {
  const std::string text = Value<std::vector<Connection>>::print(inputs);
  // In place if it can be, since a setting knows its line.
  for (Setting &setting : layer.settings)
    if (setting.key == "input_layers") {
      setting.value = text;
      return;
    }
  if (!inputs.empty())
    layer.set("input_layers", text);
}

LayerNames with_sources(std::span<const Section> layers, LayerNames names) {
  NameLinks links;
  for (const Section &layer : layers)
    for (const Connection &input : inputs_of(layer))
      links.emplace(layer.name, input.layer);
  return all_reached(links, std::move(names));
}

LayerNames with_readers(std::span<const Section> layers, LayerNames names) {
  NameLinks links;
  for (const Section &layer : layers)
    for (const Connection &input : inputs_of(layer))
      links.emplace(input.layer, layer.name);
  return all_reached(links, std::move(names));
}

std::vector<Section> ending_at(std::vector<Section> layers, std::span<const Connection> outputs,
                               std::string name) {
  Section &end = layers.emplace_back(Section{std::move(name), {{"type", "identity"}}});
  set_inputs(end, outputs);
  const LayerNames needed = with_sources(layers, {end.name});
  std::erase_if(layers, [&](const Section &layer) { return !needed.contains(layer.name); });
  return layers;
}

std::vector<Shape> shapes_at(std::vector<Section> layers, std::span<const Connection> outputs,
                             const GraphOptions &options, const Cpu &cpu) {
  const Graph graph{{.layers = ending_at(std::move(layers), outputs, ":end")},
                    {.bin_layout = options.bin_layout, .absorb = false},
                    cpu};
  std::vector<Shape> shapes;
  shapes.reserve(graph.outputs.size());
  for (const Terminal &output : graph.outputs)
    shapes.push_back(output.shape);
  return shapes;
}

} // namespace nntrainer
