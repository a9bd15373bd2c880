#include "api/src/summary.h"

#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/budget.h"

namespace nntr {
namespace {

using nntrainer::Graph;
using nntrainer::Node;

Shape sample_shape(const nntrainer::Shape &shape) { return {shape.begin() + 1, shape.end()}; }

bool holds_classes(const nntrainer::Terminal &terminal) {
  using nntrainer::LabelKind;
  return terminal.kind == LabelKind::Classes ||
         (terminal.kind == LabelKind::Binary && terminal.shape.with(0, 1).elements() == 1);
}

std::vector<Port> ports(const std::vector<nntrainer::Terminal> &terminals) {
  std::vector<Port> result;
  result.reserve(terminals.size());
  for (const nntrainer::Terminal &terminal : terminals)
    result.push_back({terminal.name, sample_shape(terminal.shape), holds_classes(terminal),
                      terminal.index_limit > 0});
  return result;
}

/// The layer that made an edge, seen through reorders; null for a model input.
const Node *source_of(const Graph &graph, size_t edge) {
  const size_t producer = graph.edges[edge].producer;
  if (producer == nntrainer::none)
    return nullptr;
  const Node &node = graph.nodes[producer];
  return node.is_reorder ? source_of(graph, node.inputs[0]) : &node;
}

LayerSummary summarize(const Graph &graph, const Node &node) {
  LayerSummary layer{node.name, node.type};
  for (size_t edge : node.inputs)
    if (const Node *source = source_of(graph, edge))
      layer.inputs.push_back(source->name);
  for (size_t edge : node.outputs) {
    const nntrainer::Shape shape =
        graph.edges[edge].described_shape.value_or(graph.edges[edge].shape);
    layer.outputs.push_back(sample_shape(shape));
    layer.output_bytes += shape.elements() * sizeof(float);
  }
  for (size_t index : node.weights) {
    const nntrainer::Weight &weight = graph.weights[index];
    layer.weights.push_back(index);
    if (weight.layer != node.name)
      continue;
    layer.weight_bytes += nntrainer::resting_bytes(weight);
    if (weight.spec.role != nntrainer::WeightRole::State)
      layer.parameters += weight.spec.shape.elements();
  }
  return layer;
}

MemoryPlan memory_plan(const nntrainer::Footprint &footprint) {
  return {footprint.weights,       footprint.optimizer,       footprint.arena,
          footprint.buffers,       footprint.samples_at_once, footprint.repeated_layers,
          footprint.streamed_bytes};
}

} // namespace

Summary summarize(const nntrainer::Model &model) {
  const Graph &graph = model.graph;
  const nntrainer::Footprint inference = footprint_of(model, false);
  Summary summary{.inputs = ports(graph.inputs),
                  .labels = ports(graph.labels),
                  .outputs = ports(graph.outputs),
                  .batch_size = graph.batch_size,
                  .inference_bytes = inference.bytes(),
                  .inference_memory = memory_plan(inference)};
  if (model.lacks_for_training().empty()) {
    const nntrainer::Footprint training = footprint_of(model, true);
    summary.training_bytes = training.bytes();
    summary.training_memory = memory_plan(training);
  }

  for (const Node &node : graph.nodes)
    if (!node.is_reorder)
      summary.parameters += summary.layers.emplace_back(summarize(graph, node)).parameters;
  for (const nntrainer::Weight &weight : graph.weights) {
    const nntrainer::Shape &shape = weight.spec.shape;
    summary.trainable_parameters += weight.trains ? shape.elements() : 0;
    summary.weights.push_back({weight.name(),
                               {shape.begin(), shape.end()},
                               std::string{traits_of(weight.type).name},
                               weight.trains});
  }

  // Data with named classes makes a classifier of a model, whatever its loss.
  if (Port &first = summary.outputs.front(); model.class_names().size() > 1)
    first.holds_classes |= first.shape.back() >= model.class_names().size();
  return summary;
}

} // namespace nntr
