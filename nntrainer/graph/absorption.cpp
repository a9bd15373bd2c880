#include "nntrainer/graph/absorption.h"

#include "nntrainer/graph/fusion.h"
#include "nntrainer/layers/pass_through.h"

namespace nntrainer {
namespace {

bool has_one_plain_output(const Node &node) {
  return node.outputs.size() == 1 && node.rows_per_sample == 1;
}

bool absorbs(Node &node, const Node &follower, const Graph &graph, const Cpu &cpu) {
  if (!has_one_plain_output(follower) || follower.inputs.size() != 1 || !follower.weights.empty())
    return false;
  Declaration declaration{cpu, node.spec, graph.batch_size};
  if (!node.layer->absorb(declaration, follower.spec))
    return false;
  node.spec = declaration.finish();
  return true;
}

/// The node hands on `result`, which the layer before it now gives.
void make_view(Node &node, const Edge &result, Graph &graph, const Cpu &cpu) {
  Edge &input = graph.edges[node.inputs[0]];
  input.described_shape = input.described_shape.value_or(input.shape);
  input.shape = result.shape;
  input.layout = node.free_layout = result.layout;

  Declaration declaration{cpu, {{node.origin, result.shape}}, 1, graph.batch_size};
  node.layer = std::make_unique<PassThrough>();
  node.layer->declare(declaration);
  node.spec = declaration.finish();
}

} // namespace

void absorb_followers(Graph &graph, const Cpu &cpu) {
  const std::vector<size_t> readers = only_readers(graph);
  for (Node &node : graph.nodes) {
    if (!has_one_plain_output(node))
      continue;
    std::vector<size_t> followers;
    size_t edge = node.outputs[0];
    while (readers[edge] != none && absorbs(node, graph.nodes[readers[edge]], graph, cpu)) {
      followers.push_back(readers[edge]);
      edge = graph.nodes[followers.back()].outputs[0];
    }
    for (size_t follower : followers)
      make_view(graph.nodes[follower], graph.edges[edge], graph, cpu);
  }
}

} // namespace nntrainer
