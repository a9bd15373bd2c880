#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// The part of a graph that the backward pass visits: what lies between a loss and a weight that
/// trains. For inference that is nothing.
class Pruning {
public:
  Pruning(const Graph &graph, bool training);

  bool runs_backward(size_t node) const { return backward[node]; }
  /// Whether the node's backward pass must write the gradient of this input or weight.
  bool wants_gradient(size_t node, Slot slot) const { return wanted[node][slot.index]; }
  /// Whether the node's backward pass reads this tensor of its forward pass.
  bool keeps(size_t node, Slot slot) const;

private:
  const Graph &graph;
  std::vector<bool> backward;
  std::vector<std::vector<bool>> wanted;
};

} // namespace nntrainer
