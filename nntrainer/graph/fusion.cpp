#include "nntrainer/graph/fusion.h"

namespace nntrainer {

std::vector<size_t> fuse_activations(const Graph &graph, const Pruning &pruning) {
  const std::vector<size_t> readers = only_readers(graph);
  std::vector<size_t> epilogues(graph.nodes.size(), none);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node &activation = graph.nodes[index];
    if (!activation.spec.activation)
      continue;
    const size_t edge = activation.inputs[0], source = graph.edges[edge].producer;
    if (source != none && graph.nodes[source].spec.offers_epilogue && readers[edge] == index &&
        !pruning.keeps(source, graph.nodes[source].spec.outputs[0]) &&
        !pruning.keeps(index, activation.spec.inputs[0]))
      epilogues[source] = index;
  }
  return epilogues;
}

std::vector<size_t> fold_norms(const Graph &graph, bool training) {
  const std::vector<size_t> readers = only_readers(graph);
  std::vector<size_t> norms(graph.nodes.size(), none);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node &node = graph.nodes[index];
    if (!node.spec.folds_norm || node.rows_per_sample > 1)
      continue;
    const size_t reader = readers[node.outputs[0]];
    if (reader != none && graph.nodes[reader].spec.stored_norm &&
        (!training || graph.nodes[reader].frozen))
      norms[index] = reader;
  }
  return norms;
}

std::vector<size_t> only_readers(const Graph &graph) {
  std::vector<size_t> readers(graph.edges.size(), none), counts(graph.edges.size());
  for (size_t index = 0; index < graph.nodes.size(); ++index)
    for (size_t edge : graph.nodes[index].inputs)
      readers[edge] = counts[edge]++ == 0 ? index : none;
  return readers;
}

} // namespace nntrainer
