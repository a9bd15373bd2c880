#include "nntrainer/graph/relu_masks.h"

#include "nntrainer/tensor/ops/relu_mask.h"

#include <utility>

namespace nntrainer {

void mask_relus(const Graph &graph, Plan &plan) {
  const std::span backward = std::span{plan.tasks}.subspan(plan.first_backward_task);
  std::vector<size_t> readers(plan.buffers.size()), masks(plan.buffers.size(), none);
  for (const Task &task : backward)
    for (size_t buffer : task.tensors)
      if (buffer != none)
        ++readers[plan.source_of(buffer)];

  for (Task &task : backward) {
    const LayerSpec &spec = graph.nodes[task.node].spec;
    if (task.kind != Task::Kind::Backward || spec.activation != Activation::Relu)
      continue;
    const size_t x = spec.inputs[0].index, y = spec.outputs[0].index, output = task.tensors[y];
    if (output == none || readers[output] != 1)
      continue;
    const size_t elements = plan.buffers[output].bytes / sizeof(float);
    masks[output] = plan.buffers.size();
    plan.buffers.push_back({.bytes = ops::relu_mask_bytes(elements)});
    task = {
        Task::Kind::ApplyMask, task.node, {masks[output]}, {task.gradients[y], task.gradients[x]}};
  }

  // A mask is made at once, while the output is in the cache.
  std::vector<Task> forward;
  for (const Task &task : std::span{plan.tasks}.first(plan.first_backward_task)) {
    forward.push_back(task);
    for (size_t buffer : task.tensors)
      if (buffer != none && masks[buffer] != none)
        forward.push_back(
            {Task::Kind::MakeMask, task.node, {buffer, std::exchange(masks[buffer], none)}});
  }
  plan.first_tail_task = plan.first_backward_task = forward.size();
  forward.insert(forward.end(), backward.begin(), backward.end());
  plan.tasks = std::move(forward);
}

} // namespace nntrainer
