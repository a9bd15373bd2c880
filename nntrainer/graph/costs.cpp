#include "nntrainer/graph/costs.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// Roughly so on phones and servers alike.
constexpr double multiply_adds_per_byte = 5;

size_t rows_of(const SlotSpec &slot) { return slot.shape.elements() / slot.shape.back(); }

bool works_in_place(const LayerSpec &spec) {
  return std::ranges::any_of(spec.outputs, [&](Slot y) { return bool{spec[y].overwrites}; });
}

double multiply_adds(const LayerSpec &spec) {
  if (spec.inputs.empty() || spec.outputs.empty())
    return 0;
  const SlotSpec &x = spec[spec.inputs[0]], &y = spec[spec.outputs[0]];
  double total = 0;
  for (Slot slot : spec.weights) {
    const WeightSpec &weight = spec[slot].weight;
    const auto elements = static_cast<double>(weight.shape.elements());
    if (weight.shape.rank() == 2 && weight.use != WeightUse::Rows)
      total += elements * static_cast<double>(std::max(rows_of(x), rows_of(y)));
    else if (weight.shape.rank() == 4 && weight.use == WeightUse::Floats)
      total += elements * static_cast<double>(y.shape[0] * y.shape[2] * y.shape[3]);
  }
  // Only a product of inputs, such as attention, needs several of them for its gradient.
  const auto is_kept = [&](Slot slot) { return spec[slot].kept || !spec[slot].kept_for.empty(); };
  if (std::ranges::count_if(spec.inputs, is_kept) > 1 && !works_in_place(spec))
    total += 2 * static_cast<double>(y.shape.elements()) *
             static_cast<double>(spec[spec.inputs[1]].shape[2]);
  return total;
}

} // namespace

double forward_cost(const Node &node) {
  double bytes = 0;
  for (const auto *slots : {&node.spec.inputs, &node.spec.outputs, &node.spec.weights})
    for (Slot slot : *slots)
      if (const SlotSpec &each = node.spec[slot]; each.weight.use != WeightUse::Rows)
        bytes += static_cast<double>(bytes_of(each.type, each.shape.elements()));
  return bytes + multiply_adds(node.spec) / multiply_adds_per_byte;
}

double plan_cost(const Graph &graph, const Plan &plan) {
  double cost = 0;
  for (const Task &task : plan.tasks)
    if (task.kind == Task::Kind::Forward || task.kind == Task::Kind::Repeat)
      cost += forward_cost(graph.nodes[task.node]);
    else if (task.kind == Task::Kind::Backward)
      cost += 2 * forward_cost(graph.nodes[task.node]);
  return cost;
}

bool is_nearly_free(const Node &node) {
  return node.is_reorder || (works_in_place(node.spec) && !node.spec.needs_whole_batch &&
                             multiply_adds(node.spec) == 0);
}

} // namespace nntrainer
