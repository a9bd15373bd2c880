#include "nntrainer/graph/fusion.h"

namespace nntrainer {

std::vector<size_t> fuse_activations(const Graph &graph, const Pruning &pruning) {
  std::vector<size_t> readers(graph.edges.size());
  for (const Node &node : graph.nodes)
    for (size_t edge : node.inputs)
      ++readers[edge];

  std::vector<size_t> epilogues(graph.nodes.size(), none);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node &activation = graph.nodes[index];
    if (!activation.spec.activation)
      continue;
    const size_t edge = activation.inputs[0], source = graph.edges[edge].producer;
    if (source != none && graph.nodes[source].spec.offers_epilogue && readers[edge] == 1 &&
        !pruning.keeps(source, graph.nodes[source].spec.outputs[0]) &&
        !pruning.keeps(index, activation.spec.inputs[0]))
      epilogues[source] = index;
  }
  return epilogues;
}

} // namespace nntrainer
