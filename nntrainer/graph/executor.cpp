#include "nntrainer/graph/executor.h"

#include "nntrainer/base/denormals.h"
#include "nntrainer/graph/poisoning.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/normalize.h"
#include "nntrainer/tensor/ops/quantize.h"
#include "nntrainer/tensor/ops/relu_mask.h"

#include <algorithm>

namespace nntrainer {
namespace {

std::optional<ops::ColumnNorm> folded_norm(const Graph &graph, const Task &task,
                                           const TensorStore &weights) {
  if (task.folded_norm == none)
    return {};
  const Node &node = graph.nodes[task.folded_norm];
  const auto weight = [&](Slot slot) {
    const std::vector<Slot> &slots = node.spec.weights;
    return weights[node.weights[std::ranges::find(slots, slot) - slots.begin()]].tensor;
  };
  const StoredNorm &norm = *node.spec.stored_norm;
  return {{1, norm.epsilon, weight(norm.mean), weight(norm.variance), weight(norm.gamma),
           weight(norm.beta)}};
}

} // namespace

Executor::Executor(const Graph &graph, const PlanOptions &options, const TensorStore &weights,
                   Cpu &cpu, Profiler *profiler)
    : graph{graph}, plan{graph, options},
      weights{working_weights(cpu, graph, weights, options.training)},
      pager{graph, plan, this->weights}, cpu{cpu}, arena{arena_spread * plan.arena_bytes},
      profiler{profiler} {
  for (const Node &node : graph.nodes) {
    tensors.resize(std::max(tensors.size(), node.spec.slots.size()));
    stream_names.push_back(Random{0}.fork(node.name).bits());
  }
  gradients.resize(tensors.size());
  matrices.resize(tensors.size());
  for (const Tensor &state : plan.states)
    state_memory.emplace_back(state.bytes().size(), PageBuffer::Pages::Small);

  for (size_t index = 0; profiler && index < plan.tasks.size(); ++index) {
    const Task &task = plan.tasks[index];
    const char *phase = index < plan.first_backward_task  ? "forward"
                        : task.kind == Task::Kind::Repeat ? "recompute"
                        : task.kind == Task::Kind::Update ? "update"
                                                          : "backward";
    profiled_items.push_back(profiler->item(graph.nodes[task.node].name, phase));
  }
}

double Executor::forward(std::span<const Tensor> batch_inputs, std::span<const Tensor> batch_labels,
                         Random batch_random) {
  inputs = batch_inputs;
  labels = batch_labels;
  random = batch_random;
  batch = inputs.front().size(0);
  if (batch == 0 || batch > graph.batch_size)
    fail("a batch must have 1 to {} samples, not {}", graph.batch_size, batch);
  loss = 0;
  run(0, plan.first_backward_task, [](size_t, const Tensor &) {});
  return loss;
}

void Executor::backward(GradientSink sink) {
  run(plan.first_backward_task, plan.tasks.size(), sink);
}

void Executor::feed(const Tensor &tokens, size_t first_position) {
  inputs = {&tokens, 1};
  batch = tokens.size(0);
  position = first_position;
  skipped = 0;
  if (batch == 0 || batch > graph.batch_size || first_position + batch > graph.context)
    fail("cannot feed {} tokens at position {}: a batch has 1 to {}, and the context {}", batch,
         first_position, graph.batch_size, graph.context);
  run(0, plan.first_tail_task, [](size_t, const Tensor &) {});
}

Tensor Executor::finish(size_t first_token, size_t count) {
  skipped = first_token;
  batch = count;
  run(plan.first_tail_task, plan.first_backward_task, [](size_t, const Tensor &) {});
  const Terminal &output = graph.outputs.front();
  const size_t buffer = plan.edge_buffers[output.edge];
  return Tensor{address(buffer), output.shape}.slice(0, plan.buffers[buffer].in_tail ? 0 : skipped,
                                                     count);
}

std::vector<Tensor> Executor::states() const {
  std::vector<Tensor> views;
  views.reserve(plan.states.size());
  for (const Tensor &state : plan.states)
    views.emplace_back(state_memory[views.size()].data(), state.shape(), state.type());
  return views;
}

Tensor Executor::result(const Terminal &terminal) const {
  const Edge &edge = graph.edges[terminal.edge];
  const Tensor whole{address(plan.edge_buffers[terminal.edge]), edge.shape, DataType::FP32,
                     edge.layout};
  // An output that is the same for all samples is repeated for each.
  return edge.shape[0] == 1 ? whole.broadcast(edge.shape.with(0, batch)) : whole.slice(0, 0, batch);
}

void Executor::run(size_t first_task, size_t end_task, GradientSink sink) {
  const FlushDenormals flush;
  const ArenaPoison poison{plan, arena};
  for (size_t index = first_task; index < end_task; ++index) {
    const Task &task = plan.tasks[index];
    const auto start = profiler ? Profiler::Clock::now() : Profiler::Clock::time_point{};
    pager.before(index);
    poison.open(task);
    at_place(graph.nodes[task.node].place, [&] { run_task(task, sink); });
    poison.close(task);
    pager.after(index);
    if (profiler)
      profiler->record(profiled_items[index], start, Profiler::Clock::now());
  }
}

void Executor::run_task(const Task &task, GradientSink sink) {
  switch (task.kind) {
  case Task::Kind::Forward:
  case Task::Kind::Backward:
  case Task::Kind::Repeat:
    return run_layer(task);
  case Task::Kind::Narrow:
    return ops::narrow_to_bf16(cpu, flat(task.tensors[0]), address(task.tensors[1]));
  case Task::Kind::Widen: {
    const Tensor wide = flat(task.tensors[1]);
    return ops::convert(cpu, {address(task.tensors[0]), wide.shape(), DataType::BF16}, wide);
  }
  case Task::Kind::MakeMask:
    return ops::make_relu_mask(cpu, flat(task.tensors[0]), address(task.tensors[1]));
  case Task::Kind::ApplyMask:
    return ops::apply_relu_mask(cpu, address(task.tensors[0]), flat(task.gradients[0]),
                                flat(task.gradients[1]));
  case Task::Kind::Zero:
    return ops::fill(cpu, 0, flat(task.gradients[0]));
  case Task::Kind::Sum:
    return ops::add(cpu, flat(task.gradients[0]), flat(task.gradients[1]), flat(task.gradients[2]));
  case Task::Kind::Update:
    return sink(task.weight, {address(task.gradients[0]), graph.weights[task.weight].spec.shape});
  }
}

void Executor::run_layer(const Task &task) {
  const Node &node = graph.nodes[task.node];
  bind(node, task.tensors, tensors);
  bind(node, task.gradients, gradients);
  std::fill_n(matrices.begin(), node.spec.slots.size(), nullptr);
  for (size_t i = 0; i < node.weights.size(); ++i) {
    const HeldTensor &weight = weights[node.weights[i]];
    const size_t slot = node.spec.weights[i].index;
    if (task.tensors[slot] == none)
      tensors[slot] = weight.tensor;
    else
      ops::copy(cpu, weight.tensor, tensors[slot]);
    matrices[slot] = weight.packed.get();
  }
  double node_loss = 0;
  const auto norm = folded_norm(graph, task, weights);
  const Step step{.cpu = cpu,
                  .training = plan.training && !node.frozen,
                  .epilogue = task.epilogue,
                  .tensors = tensors,
                  .gradients = gradients,
                  .stream = random.fork(stream_names[task.node]),
                  .loss = node_loss,
                  .matrices = matrices,
                  .position = position ? std::optional{*position + skipped} : std::nullopt,
                  .norm = norm ? &*norm : nullptr};

  // A distributed loss is the sum of each row's mean, where the layer takes the mean of all.
  const auto rows = static_cast<float>(node.rows_per_sample);
  if (task.kind != Task::Kind::Backward) {
    node.layer->forward(step);
    loss += node_loss * rows;
    return;
  }
  node.layer->backward(step);
  if (node.spec.is_loss && rows > 1)
    for (const auto *slots : {&node.spec.inputs, &node.spec.weights})
      for (Slot slot : *slots)
        if (const Tensor &gradient = step.grad(slot))
          ops::scale(cpu, gradient, rows, gradient);
}

void Executor::bind(const Node &node, const std::vector<size_t> &buffers,
                    std::span<Tensor> views) const {
  for (size_t slot = 1; slot < buffers.size(); ++slot) {
    const SlotSpec &spec = node.spec.slots[slot];
    auto *data = static_cast<std::byte *>(address(buffers[slot]));
    if (skipped > 0 && data && spec.batched && !plan.buffers[buffers[slot]].in_tail)
      data += bytes_of(spec.type, spec.shape.elements() / graph.batch_size * skipped);
    views[slot] = {data,
                   spec.batched ? spec.shape.with(0, batch * node.rows_per_sample) : spec.shape,
                   spec.role == SlotSpec::Role::Weight ? DataType::FP32 : spec.type,
                   spec.layout.value_or(node.free_layout)};
  }
}

void *Executor::address(size_t index) const {
  if (index == none)
    return nullptr;
  const Buffer &buffer = plan.buffers[index];
  switch (buffer.home) {
  case Buffer::Home::Input:
    return inputs[buffer.location].data();
  case Buffer::Home::Label:
    return labels.empty() ? nullptr : labels[buffer.location].data();
  case Buffer::Home::State:
    return state_memory[buffer.location].data();
  case Buffer::Home::Arena:
    break;
  }
  return arena.data() + arena_spread * buffer.location;
}

Tensor Executor::flat(size_t index) const {
  const Buffer &buffer = plan.buffers[index];
  const size_t elements = buffer.bytes / sizeof(float);
  return {address(index), {buffer.batched ? elements / graph.batch_size * batch : elements}};
}

} // namespace nntrainer
