#include "nntrainer/graph/pruning.h"

#include <algorithm>

namespace nntrainer {

Pruning::Pruning(const Graph &graph, bool training) : graph{graph}, backward(graph.nodes.size()) {
  const auto any_true = [](const std::vector<bool> &flags) {
    return std::find(flags.begin(), flags.end(), true) != flags.end();
  };

  // Forwards: what depends on a weight that trains.
  std::vector<bool> depends(graph.edges.size());
  for (const Node &node : graph.nodes) {
    std::vector<bool> &slots = wanted.emplace_back(node.spec.slots.size());
    for (size_t i = 0; i < node.weights.size(); ++i) {
      const Slot slot = node.spec.weights[i];
      slots[slot.index] = training && node.trainable && graph.weights[node.weights[i]].trains &&
                          node.spec[slot].weight.role == WeightRole::Trained;
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Slot slot = node.spec.inputs[i];
      slots[slot.index] = depends[node.inputs[i]] && node.spec[slot].differentiable;
    }
    const bool any_wanted = any_true(slots);
    for (size_t edge : node.outputs)
      depends[edge] = any_wanted;
  }

  // Backwards: what of that a gradient reaches.
  std::vector<bool> reached(graph.edges.size());
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node &node = graph.nodes[index];
    if (!node.spec.is_loss &&
        std::ranges::none_of(node.outputs, [&](size_t edge) { return bool{reached[edge]}; }))
      wanted[index].assign(wanted[index].size(), false);
    backward[index] = any_true(wanted[index]);
    for (size_t i = 0; i < node.inputs.size(); ++i)
      if (wants_gradient(index, node.spec.inputs[i]))
        reached[node.inputs[i]] = true;
  }
}

bool Pruning::keeps(size_t node, Slot slot) const {
  const SlotSpec &spec = graph.nodes[node].spec[slot];
  return backward[node] &&
         (spec.kept || spec.role == SlotSpec::Role::Saved ||
          std::ranges::any_of(spec.kept_for, [&](Slot of) { return wants_gradient(node, of); }));
}

} // namespace nntrainer
