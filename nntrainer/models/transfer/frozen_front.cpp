#include "nntrainer/models/transfer/frozen_front.h"

#include "nntrainer/graph/rewiring.h"

#include <algorithm>

// The layers that are added here have a ":" in their names, which no other can have.
namespace nntrainer {
namespace {

/// Whether the node gives the same for a sample at every step, if its inputs are the same.
bool is_fixed(const Graph &graph, const Node &node) {
  const auto is_frozen = [&](size_t weight) {
    return std::ranges::all_of(graph.weights[weight].users,
                               [&](size_t user) { return graph.nodes[user].frozen; });
  };
  return node.label == none && !node.spec.needs_whole_batch &&
         std::ranges::all_of(node.weights, is_frozen);
}

LayerNames layers_of_head(const Graph &graph, std::span<const Section> layers) {
  LayerNames changing;
  for (const Node &node : graph.nodes)
    if (!node.is_reorder && !is_fixed(graph, node))
      changing.insert(node.origin);
  for (const Terminal &output : graph.outputs)
    changing.insert(graph.nodes[output.node].origin);
  return with_readers(layers, std::move(changing));
}

/// Whether the front has weights, and shares none with the head.
bool is_worth_cutting(const Graph &graph, const LayerNames &head) {
  bool has_weights = false;
  for (const Weight &weight : graph.weights) {
    const auto in_head = std::ranges::count_if(
        weight.users, [&](size_t user) { return head.contains(graph.nodes[user].origin); });
    if (in_head > 0 && in_head < std::ssize(weight.users))
      return false;
    has_weights |= in_head == 0;
  }
  return has_weights;
}

Section input_layer(std::string name, const Shape &shape) {
  return {std::move(name), {{"type", "input"}, {"input_shape", shape.sample_text()}}};
}

/// Gives each input of the model a layer of its own, so that the front can hand any of them on.
std::vector<std::string> add_input_layers(std::vector<Section> &layers, const Graph &graph) {
  std::vector<std::string> names;
  for (const Terminal &input : graph.inputs) {
    names.push_back(fmt::format("input:{}", names.size()));
    Section &taker = *std::ranges::find(layers, input.name, &Section::name);
    std::vector<Connection> sources = inputs_of(taker);
    sources.push_back({names.back()});
    set_inputs(taker, sources);
    layers.push_back(input_layer(names.back(), input.shape));
  }
  return names;
}

std::string feature_name(const Connection &source) {
  return fmt::format("{}:{}", source.layer, source.output);
}

/// Has the head's layers read features in place of the front's outputs, and returns those outputs.
std::vector<Connection> cut_loose(std::span<Section> layers, const LayerNames &head) {
  std::vector<Connection> outputs;
  LayerNames known;
  for (Section &layer : layers) {
    std::vector<Connection> sources = inputs_of(layer);
    for (Connection &source : sources) {
      if (head.contains(source.layer))
        continue;
      if (known.insert(feature_name(source)).second)
        outputs.push_back(source);
      source = {feature_name(source)};
    }
    set_inputs(layer, sources);
  }
  return outputs;
}

} // namespace

std::optional<FrozenFront> split_frozen_front(const Model &model) {
  const Graph &graph = model.graph;
  if (std::ranges::none_of(graph.nodes, &Node::frozen))
    return {};
  std::vector<Section> layers = model.description.layers;
  name_all_inputs(layers);
  const LayerNames in_head = layers_of_head(graph, layers);
  if (!is_worth_cutting(graph, in_head))
    return {};

  FrozenFront parts{model.description, model.description, 0};
  parts.front.model.set("input_layers", join(add_input_layers(layers, graph), ","));
  for (std::string_view key : {"loss", "label_smoothing", "label_layers"})
    parts.front.model.erase(key);

  std::vector<Section> &head = parts.head.layers = layers;
  std::erase_if(head, [&](const Section &layer) { return !in_head.contains(layer.name); });
  const std::vector<Connection> features = cut_loose(head, in_head);
  parts.front.layers = ending_at(layers, features, "features:");

  std::vector<std::string> inputs, labels;
  for (const Shape &shape : shapes_at(layers, features, model.settings, model.cpu)) {
    inputs.push_back(feature_name(features[inputs.size()]));
    head.push_back(input_layer(inputs.back(), shape));
    parts.values += shape.elements();
  }
  for (const Terminal &label : graph.labels)
    labels.push_back(label.name);
  parts.head.model.set("input_layers", join(inputs, ","));
  parts.head.model.set("label_layers", join(labels, ","));
  return parts;
}

} // namespace nntrainer
