#include "nntrainer/graph/wiring.h"

#include "nntrainer/tensor/ops/activation.h"

#include <unordered_map>

namespace nntrainer {
namespace {

class Wiring {
public:
  explicit Wiring(std::span<const Section> sections) : sections{sections} {
    for (size_t position = 0; position < sections.size(); ++position)
      add_section(position);
    for (size_t position = 0; position < sections.size(); ++position)
      connect(position);
  }

  std::vector<WiredLayer> sorted() {
    std::vector<std::vector<Port>> inputs;
    inputs.reserve(layers.size());
    for (const WiredLayer &layer : layers)
      inputs.push_back(layer.inputs);
    const Ordering ordering = execution_order(inputs);
    if (!ordering.cycle.empty())
      report_cycle(ordering.cycle);

    std::vector<size_t> new_index(layers.size());
    std::vector<WiredLayer> result;
    for (size_t old_index : ordering.order) {
      new_index[old_index] = result.size();
      for (Port &port : result.emplace_back(std::move(layers[old_index])).inputs) {
        port.node = new_index[port.node];
        size_t &read = result[port.node].outputs_read;
        read = std::max(read, port.output + 1);
      }
    }
    return result;
  }

private:
  /// The layer of a section, and the last of those generated behind it.
  struct Chain {
    size_t first, last;
  };

  void add_section(size_t position) {
    const Section &section = sections[position];
    const size_t first = layers.size();
    layers.emplace_back(section, section.name, position);

    const CommonOptions options = layers[first].options;
    const auto append = [&](std::string_view type, std::vector<Setting> keys) {
      keys.push_back({"type", std::string{type}});
      WiredLayer layer = generated_layer(
          layers[first], fmt::format("{}/{}_realized", section.name, type), std::move(keys));
      layer.inputs = {{layers.size() - 1, 0}};
      layers.push_back(std::move(layer));
    };
    if (options.activation != Activation::None && layers[first].type != "activation")
      append("activation", {{"activation", Value<Activation>::print(options.activation)}});
    if (options.flatten && !options.distribute)
      append("flatten", {});

    if (!chains.emplace(section.name, Chain{first, layers.size() - 1}).second)
      fail("{} two layers have this name", section.place());
  }

  void connect(size_t position) {
    const Section &section = sections[position];
    WiredLayer &layer = layers[chains.at(section.name).first];
    std::vector<Connection> connections = layer.options.input_layers;
    if (connections.empty() && layer.options.input_shape.empty()) {
      if (position == 0 || layer.type == "input")
        fail("{} a model's input needs input_shape, such as input_shape = 1:28:28",
             section.place());
      connections.push_back({sections[position - 1].name});
    }
    for (const Connection &connection : connections) {
      const auto found = chains.find(connection.layer);
      if (found == chains.end())
        fail("{} input_layers: there is no layer \"{}\"{}", section.place("input_layers"),
             connection.layer, did_you_mean(connection.layer, section_names()));
      const auto [first, last] = found->second;
      layer.inputs.push_back({connection.output == 0 ? last : first, connection.output});
    }
  }

  std::vector<std::string_view> section_names() const {
    std::vector<std::string_view> names;
    for (const Section &section : sections)
      names.emplace_back(section.name);
    return names;
  }

  [[noreturn]] void report_cycle(const std::vector<size_t> &cycle) const {
    std::vector<std::string_view> names;
    for (size_t index : cycle)
      if (layers[index].origin == layers[index].section.name)
        names.emplace_back(layers[index].origin);
    names.push_back(names.front());
    fail("{} the layers form a cycle: {}", layers[cycle.front()].section.place("input_layers"),
         join(names, " -> "));
  }

  std::span<const Section> sections;
  std::vector<WiredLayer> layers;
  std::unordered_map<std::string, Chain> chains;
};

} // namespace

WiredLayer generated_layer(const WiredLayer &parent, std::string name, std::vector<Setting> keys) {
  return {Section{std::move(name), std::move(keys), parent.section.file, parent.section.line},
          parent.origin, parent.position};
}

std::vector<WiredLayer> wire_layers(std::span<const Section> sections) {
  return Wiring{sections}.sorted();
}

} // namespace nntrainer
