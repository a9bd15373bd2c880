#include "nntrainer/graph/graph.h"

#include "nntrainer/graph/absorption.h"
#include "nntrainer/graph/reorder.h"
#include "nntrainer/graph/terminals.h"
#include "nntrainer/graph/wiring.h"

#include <algorithm>
#include <map>

namespace nntrainer {
namespace {

using Source = Declaration::Source;

/// It also keeps any sum of their sizes within 64 bits.
constexpr size_t most_tensors = size_t{1} << 20;

/// Declares the layers one by one in execution order, so each finds the shapes and the layouts of
/// its inputs. Reorders and losses are added on the way.
class GraphBuilder {
public:
  GraphBuilder(Graph &graph, const Description &description, const GraphOptions &options,
               const Cpu &cpu)
      : graph{graph}, options{options}, cpu{cpu}, layers{wire_layers(description.layers)} {}

  void build() {
    graph.nodes.reserve(layers.size() + 1); // with a loss; reorders may follow
    for (WiredLayer &layer : layers) {
      if (layer.outputs_read == 0 && options.loss == "cross")
        absorb_into_cross_entropy(layer);
      weights.announce(layer.section, layer.options.shared_from, weight_type(layer));
    }
    for (WiredLayer &layer : layers) {
      node_of_layer.push_back(add_layer(layer, input_edges(layer)));
      if (layer.outputs_read == 0)
        end_model_at(layer, node_of_layer.back());
    }
    graph.weights = weights.take();
    for (auto &[position, output] : outputs_by_position)
      graph.outputs.push_back(std::move(output));
  }

private:
  WeightType weight_type(const WiredLayer &layer) const {
    const TensorTypes &types = options.model_tensor_type;
    const WeightType type = layer.options.weight_dtype.value_or(
        layer.options.packed ? types.weights : WeightType{types.activations});
    if (type.is_qint4 && options.bin_layout != BinLayout::Osv32)
      fail("{} weights of type QINT4 are not supported, except in the layout of nntrainer's OpenCL "
           "builds: for that, set bin_layout = osv32_isv2 in [Model]",
           layer.section.place("weight_dtype"));
    return type;
  }

  Declaration::Setting setting_of(const WiredLayer &layer) const {
    Declaration::Setting setting{weights.type_of(layer.section).type, {}, options.context};
    if (options.stored_type)
      setting.stored_type = [this,
                             owner = weights.owner_of(layer.section)](const std::string &name) {
        return options.stored_type(owner + "." + name);
      };
    return setting;
  }

  WiredLayer loss_layer(const WiredLayer &parent, const std::string &type) {
    std::vector<Setting> keys{{"type", type}};
    if (options.label_smoothing)
      keys.push_back({"label_smoothing", Value<float>::print(*options.label_smoothing)});
    return generated_layer(parent, fmt::format("{}{}", type, losses_added++), std::move(keys));
  }

  /// A final softmax or sigmoid becomes part of its loss, which is both stable and cheaper.
  void absorb_into_cross_entropy(WiredLayer &layer) {
    const Activation kind = layer.options.activation;
    if (layer.type != "activation" || (kind != Activation::Softmax && kind != Activation::Sigmoid))
      return;
    WiredLayer loss =
        loss_layer(layer, kind == Activation::Softmax ? "cross_softmax" : "cross_sigmoid");
    loss.inputs = layer.inputs;
    loss.options.input_shape = layer.options.input_shape;
    loss.options.distribute =
        !loss.inputs.empty() && layers[loss.inputs[0].node].options.distribute;
    layer = std::move(loss);
  }

  void end_model_at(const WiredLayer &layer, size_t node) {
    std::vector<size_t> edges = graph.nodes[node].outputs;
    if (!options.loss.empty() && graph.nodes[node].label == none) {
      if (options.loss == "cross")
        fail("{} with loss = cross the model must end in activation = softmax or sigmoid, and "
             "nothing reads this layer",
             layer.section.place());
      WiredLayer loss = loss_layer(layer, options.loss);
      loss.options.distribute = layer.options.distribute;
      weights.announce(loss.section, "", {});
      node = add_layer(loss, {edges[0]});
      edges[0] = graph.nodes[node].outputs[0];
    }
    for (size_t k = 0; k < edges.size(); ++k) {
      Terminal output{Value<Connection>::print({layer.origin, k}), graph.edges[edges[k]].shape,
                      node, in_layout(edges[k], Layout::planar())};
      if (const size_t label = graph.nodes[node].label; k == 0 && label != none)
        output.kind = graph.labels[label].kind;
      outputs_by_position.emplace(layer.position, std::move(output));
    }
  }

  std::vector<size_t> input_edges(const WiredLayer &layer) {
    std::vector<size_t> edges;
    for (const Port &port : layer.inputs) {
      const Node &source = graph.nodes[node_of_layer[port.node]];
      if (port.output >= source.outputs.size())
        fail("{} input_layers: {} has {}, so there is no {}({})",
             layer.section.place("input_layers"), source.origin,
             count_of(source.outputs.size(), "output"), source.origin, port.output);
      if (source.spec.is_loss)
        fail("{} it reads {}, but a loss must be the end of a model; set input_layers",
             layer.section.place("input_layers"), source.origin);
      edges.push_back(source.outputs[port.output]);
    }

    const std::vector<Shape> &shapes = layer.options.input_shape;
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Shape shape = shapes[i].with(0, graph.batch_size);
      if (layer.inputs.empty())
        edges.push_back(add_edge({shape}));
      else if (i >= edges.size() || shape.sample_text() != source_of(edges[i]).shape.sample_text())
        fail("{} input_shape says {}, but {}", layer.section.place("input_shape"),
             shape.sample_text(),
             i < edges.size() ? fmt::format("{} is {}", source_of(edges[i]).name,
                                            source_of(edges[i]).shape.sample_text())
                              : "there is no such input");
    }
    return edges;
  }

  size_t add_layer(WiredLayer &layer, const std::vector<size_t> &inputs) {
    Node node{.name = layer.section.name,
              .type = layer.type,
              .place = layer.section.place(),
              .origin = layer.origin,
              .layer = std::move(layer.layer),
              .trainable = layer.options.trainable,
              .frozen = layer.options.frozen};
    node.inputs = inputs; // if this threw within the braces, g++ 12 would destroy `spec` twice
    if (options.clip_grad_by_norm)
      layer.options.clip_grad_by_norm = *options.clip_grad_by_norm;

    at_place(node.place, [&] {
      if (layer.options.distribute)
        node.rows_per_sample = graph.edges[inputs[0]].shape[2];
      declare(node, layer.options.distribute, layer.outputs_read, setting_of(layer));
      node.spec.needs_whole_batch &= !node.frozen || node.spec.is_loss;
      choose_layouts(node);
      node.weights = weights.add(graph.nodes.size(), layer, node.spec);
    });

    const size_t index = add_node(std::move(node));
    for (size_t edge : inputs)
      if (graph.edges[edge].producer == none)
        graph.inputs.push_back({layer.origin, graph.edges[edge].shape, index, edge});
    return index;
  }

  void declare(Node &node, bool distributed, size_t outputs_read,
               Declaration::Setting setting) const {
    const size_t rows = node.rows_per_sample;
    std::vector<Source> sources;
    for (size_t edge : node.inputs) {
      Source &source = sources.emplace_back(source_of(edge));
      if (!distributed)
        continue;
      if (source.shape[1] != 1 || source.shape[2] != rows)
        fail("distribute needs inputs of 1:{}:w, but {} is {}", rows, source.name,
             source.shape.sample_text());
      // A layer can broadcast one row to the batch, but not several.
      if (rows > 1 && source.shape[0] != graph.edges[node.inputs[0]].shape[0])
        fail("distribute cannot join the samples with what is one for all of them; set per_sample "
             "on the weight or the constant");
      source.shape = {source.shape[0] * rows, 1, 1, source.shape[3]};
    }
    Declaration declaration{cpu, std::move(sources), std::max<size_t>(outputs_read, 1),
                            graph.batch_size * rows, std::move(setting)};
    node.layer->declare(declaration);
    node.spec = declaration.finish();
    for (Slot output : node.spec.outputs)
      if (const Shape &shape = node.spec[output].shape; distributed && shape[1] * shape[2] != 1)
        fail("distribute needs one row of output for each row, not {}", shape.sample_text());
      else if (shape[0] % rows != 0)
        fail("distribute needs one row of output for each row, not one for all; set per_sample");
  }

  /// The layout pass. Layers that take any layout follow their largest input, so a region that
  /// starts at a convolution stays channels-last, with reorders only at its borders.
  void choose_layouts(Node &node) {
    size_t largest = 0;
    for (size_t i = 0; i < node.inputs.size() && options.propagate_layouts; ++i) {
      const Edge &edge = graph.edges[node.inputs[i]];
      if (!node.spec[node.spec.inputs[i]].layout && edge.shape.elements() > largest) {
        largest = edge.shape.elements();
        node.free_layout = edge.layout;
      }
    }
    for (size_t i = 0; i < node.inputs.size(); ++i)
      node.inputs[i] = in_layout(node.inputs[i], edge_of(node, node.spec.inputs[i]).layout);
  }

  size_t in_layout(size_t edge, Layout layout) {
    const Edge from = graph.edges[edge];
    if (from.layout.equivalent(layout, from.shape))
      return edge;
    for (auto [known, end] = reorders.equal_range(edge); known != end; ++known)
      if (graph.edges[known->second].layout.equivalent(layout, from.shape))
        return known->second;

    const std::string source = source_of(edge).name;
    Node node{.name = source + "/reorder",
              .type = "reorder",
              .origin = source,
              .layer = make_reorder(from.layout, layout),
              .is_reorder = true};
    node.inputs = {edge};
    declare(node, false, 1, {});
    const size_t index = add_node(std::move(node));
    return reorders.emplace(edge, graph.nodes[index].outputs[0])->second;
  }

  size_t add_node(Node node) {
    tensors += node.spec.slots.size();
    if (tensors > most_tensors)
      fail("{} the layers of a model have at most {} tensors together", node.place, most_tensors);
    const size_t index = graph.nodes.size();
    for (Slot output : node.spec.outputs) {
      Edge edge = edge_of(node, output);
      edge.producer = index;
      node.outputs.push_back(add_edge(edge));
    }
    if (const Slot label = node.spec.label) {
      node.label = graph.labels.size();
      graph.labels.push_back({node.origin, edge_of(node, label).shape, index, node.outputs[0],
                              node.spec[label].label_kind});
    }
    graph.nodes.push_back(std::move(node));
    return index;
  }

  /// A slot as the rest of the graph sees it.
  static Edge edge_of(const Node &node, Slot slot) {
    const SlotSpec &spec = node.spec[slot];
    if (const size_t rows = node.rows_per_sample; rows > 1)
      return {{spec.shape[0] / rows, 1, rows, spec.shape[3]}, Layout::planar()};
    return {spec.shape, spec.layout.value_or(node.free_layout)};
  }

  size_t add_edge(const Edge &edge) {
    graph.edges.push_back(edge);
    return graph.edges.size() - 1;
  }

  Source source_of(size_t edge) const {
    const size_t producer = graph.edges[edge].producer;
    return {producer == none ? "input" : graph.nodes[producer].origin, graph.edges[edge].shape};
  }

  Graph &graph;
  const GraphOptions &options;
  const Cpu &cpu;
  std::vector<WiredLayer> layers;
  std::vector<size_t> node_of_layer;
  WeightTable weights;
  std::multimap<size_t, size_t> reorders; ///< an edge, and its copies in other layouts
  std::multimap<size_t, Terminal> outputs_by_position;
  size_t losses_added = 0;
  size_t tensors = 0;
};

} // namespace

Graph::Graph(const Description &description, const GraphOptions &options, const Cpu &cpu)
    : batch_size{options.batch_size}, context{options.context},
      activation_type{options.model_tensor_type.activations} {
  GraphBuilder{*this, description, options, cpu}.build();
  order_terminals(inputs, options.input_layers, *this, description.model, "input_layers");
  order_terminals(labels, options.label_layers, *this, description.model, "label_layers");
  for (size_t label = 0; label < labels.size(); ++label)
    nodes[labels[label].node].label = label;
  mark_index_inputs(*this);
  if (options.absorb)
    absorb_followers(*this, cpu);
}

bool Graph::has_loss() const {
  return std::ranges::any_of(nodes, [](const Node &node) { return node.spec.is_loss; });
}

} // namespace nntrainer
