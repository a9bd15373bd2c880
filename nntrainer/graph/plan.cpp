#include "nntrainer/graph/plan.h"

#include "nntrainer/graph/fusion.h"
#include "nntrainer/graph/memory_planner.h"
#include "nntrainer/graph/recomputation.h"
#include "nntrainer/graph/relu_masks.h"

#include <algorithm>

namespace nntrainer {
namespace {

using Role = SlotSpec::Role;

/// Turns what the layers declared into tasks over buffers, from which lifetimes follow.
class Scheduler {
public:
  Scheduler(Plan &plan, const Graph &graph, const PlanOptions &options)
      : plan{plan}, graph{graph}, options{options}, pruning{graph, options.training},
        forward_buffers(graph.nodes.size()), edge_gradients(graph.edges.size(), none),
        weight_gradients(graph.weights.size(), none) {}

  void schedule() {
    plan.edge_buffers.assign(graph.edges.size(), none);
    for (size_t i = 0; i < graph.inputs.size(); ++i)
      plan.edge_buffers[graph.inputs[i].edge] = external(Buffer::Home::Input, i);

    schedule_forward();
    plan.first_backward_task = plan.tasks.size();
    mark_results();

    for (size_t index = graph.nodes.size(); index-- > 0;) {
      if (pruning.runs_backward(index))
        add_backward(index);
      add_updates(index);
    }
  }

private:
  void schedule_forward() {
    const auto epilogues = options.fuse ? fuse_activations(graph, pruning)
                                        : std::vector<size_t>(graph.nodes.size(), none);
    const auto norms = options.fuse ? fold_norms(graph, options.training)
                                    : std::vector<size_t>(graph.nodes.size(), none);
    std::vector<bool> absorbed(graph.nodes.size());
    const size_t tail = first_tail_node();
    for (size_t index = 0; index < graph.nodes.size(); ++index) {
      in_tail = index >= tail;
      Task task{Task::Kind::Forward, index, bind_forward(index, absorbed[index])};
      size_t last = index;
      if (norms[index] != none) {
        last = task.folded_norm = norms[index];
        task.epilogue = graph.nodes[last].spec.stored_norm->activation;
        absorbed[last] = true;
      }
      if (const size_t activation = epilogues[last]; activation != none) {
        task.epilogue = *graph.nodes[activation].spec.activation;
        absorbed[activation] = true;
      }
      if (!absorbed[index])
        plan.tasks.push_back(std::move(task));
      if (!in_tail)
        plan.first_tail_task = plan.tasks.size();
    }
  }

  size_t first_tail_node() const {
    const auto has_state = [&](size_t node) {
      return std::ranges::count(graph.nodes[node].spec.slots, Role::State, &SlotSpec::role) > 0;
    };
    size_t index = graph.nodes.size();
    while (options.tail_rows > 0 && index > 0 && !has_state(index - 1))
      --index;
    return index;
  }

  std::vector<size_t> bind_forward(size_t index, bool absorbed) {
    const Node &node = graph.nodes[index];
    const LayerSpec &spec = node.spec;
    std::vector<size_t> &bound = forward_buffers[index];
    bound.assign(spec.slots.size(), none);

    for (size_t i = 0; i < node.inputs.size(); ++i)
      bound[spec.inputs[i].index] = plan.edge_buffers[node.inputs[i]];
    if (spec.label)
      bound[spec.label.index] = external(Buffer::Home::Label, node.label);

    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const SlotSpec &output = spec[spec.outputs[i]];
      bound[spec.outputs[i].index] = plan.edge_buffers[node.outputs[i]] =
          absorbed ? bound[spec.inputs[0].index]
                   : fresh(output, bound[output.view_of.index], {bound[output.overwrites.index]});
    }
    for (size_t slot = 0; slot < spec.slots.size() && !absorbed; ++slot) {
      const SlotSpec &other = spec.slots[slot];
      if ((other.role == Role::Scratch && other.pass != Pass::Backward) ||
          (other.role == Role::Saved && pruning.runs_backward(index)))
        bound[slot] = fresh(other);
      else if (other.role == Role::State) {
        bound[slot] = external(Buffer::Home::State, plan.states.size());
        plan.states.emplace_back(nullptr, other.shape, other.type);
      }
    }
    return bound;
  }

  void add_backward(size_t index) {
    const Node &node = graph.nodes[index];
    const LayerSpec &spec = node.spec;
    const std::vector<size_t> unbound(spec.slots.size(), none);
    Task task{Task::Kind::Backward, index, unbound, unbound};

    for (size_t slot = 0; slot < spec.slots.size(); ++slot) {
      const SlotSpec &each = spec.slots[slot];
      if (each.role == Role::Label || pruning.keeps(index, {slot}))
        task.tensors[slot] = forward_buffers[index][slot];
      else if (each.role == Role::Scratch && each.pass != Pass::Forward)
        task.tensors[slot] = fresh(each);
    }
    for (size_t i = 0; i < node.outputs.size() && !spec.is_loss; ++i)
      task.gradients[spec.outputs[i].index] = incoming_gradient(index, i);

    for (const auto *slots : {&spec.inputs, &spec.weights})
      for (Slot slot : *slots)
        if (pruning.wants_gradient(index, slot))
          task.gradients[slot.index] = fresh(spec[slot]);
    offer_sharing(task);
    plan.tasks.push_back(task);

    for (size_t i = 0; i < node.inputs.size(); ++i)
      contribute(index, task.gradients[spec.inputs[i].index], edge_gradients[node.inputs[i]]);
    for (size_t i = 0; i < node.weights.size(); ++i)
      contribute(index, task.gradients[spec.weights[i].index], weight_gradients[node.weights[i]]);
  }

  /// Tells the planner which gradients of inputs may be, or overwrite, those of outputs.
  void offer_sharing(const Task &task) {
    const LayerSpec &spec = graph.nodes[task.node].spec;
    for (Slot input : spec.inputs)
      if (const size_t gradient = task.gradients[input.index]; gradient != none)
        plan.buffers[gradient].view_of = task.gradients[spec[input].gradient_from.index];
    for (Slot output : spec.outputs)
      if (const size_t gradient = task.gradients[spec[output].overwrites.index]; gradient != none)
        plan.buffers[gradient].overwrites.push_back(task.gradients[output.index]);
  }

  size_t incoming_gradient(size_t index, size_t output) {
    const Node &node = graph.nodes[index];
    size_t &gradient = edge_gradients[node.outputs[output]];
    if (gradient == none) {
      gradient = fresh(node.spec[node.spec.outputs[output]]);
      plan.tasks.push_back({Task::Kind::Zero, index, {}, {gradient}});
    }
    return gradient;
  }

  /// Adds one reader's gradient to the `total` of those before it.
  void contribute(size_t index, size_t gradient, size_t &total) {
    if (gradient == none)
      return;
    if (total == none) {
      total = gradient;
      return;
    }
    const Buffer &part = plan.buffers[gradient];
    const size_t sum =
        add_buffer({.bytes = part.bytes, .batched = part.batched, .overwrites = {total, gradient}});
    plan.tasks.push_back({Task::Kind::Sum, index, {}, {total, gradient, sum}});
    total = sum;
  }

  /// A weight is updated as soon as the backward pass has left its first user.
  void add_updates(size_t index) {
    for (size_t weight : graph.nodes[index].weights) {
      const size_t gradient = weight_gradients[weight];
      if (gradient == none || graph.weights[weight].users.front() != index)
        continue;
      plan.tasks.push_back(
          {.kind = Task::Kind::Update, .node = index, .gradients = {gradient}, .weight = weight});
      if (options.hold_clipped_gradients && graph.weights[weight].clip_norm > 0)
        plan.buffers[gradient].needed_until = Buffer::Until::EndOfStep;
    }
  }

  void mark_results() {
    for (const auto *terminals : {&graph.outputs, &graph.labels})
      for (const Terminal &terminal : *terminals)
        plan.buffers[plan.edge_buffers[terminal.edge]].needed_until = Buffer::Until::EndOfForward;
    // The tail may run several times on what came before it.
    for (size_t index = plan.first_tail_task; index < plan.first_backward_task; ++index)
      for (size_t buffer : plan.tasks[index].tensors)
        if (buffer != none && !plan.buffers[buffer].in_tail)
          plan.buffers[buffer].needed_until = Buffer::Until::EndOfForward;
  }

  size_t fresh(const SlotSpec &slot, size_t view_of = none, std::vector<size_t> overwrites = {}) {
    // A buffer for a weight holds its gradient, which is FP32 whatever the weight is.
    const DataType type = slot.role == Role::Weight ? DataType::FP32 : slot.type;
    const Shape shape =
        in_tail && slot.batched
            ? slot.shape.with(0, slot.shape[0] / graph.batch_size * options.tail_rows)
            : slot.shape;
    // A view of a view names their source, so that a long chain of them is never walked.
    const size_t source = in_tail || view_of == none ? none : plan.source_of(view_of);
    return add_buffer({.bytes = bytes_of(type, shape.elements()),
                       .batched = slot.batched,
                       .in_tail = in_tail,
                       .view_of = source,
                       .overwrites = std::move(overwrites)});
  }

  size_t external(Buffer::Home home, size_t number) {
    return add_buffer({.home = home, .location = number});
  }

  size_t add_buffer(Buffer buffer) {
    plan.buffers.push_back(std::move(buffer));
    return plan.buffers.size() - 1;
  }

  Plan &plan;
  const Graph &graph;
  const PlanOptions &options;
  const Pruning pruning;
  std::vector<std::vector<size_t>> forward_buffers;
  /// The sums so far.
  std::vector<size_t> edge_gradients, weight_gradients;
  bool in_tail = false;
};

} // namespace

Plan::Plan(const Graph &graph, const PlanOptions &options) : training{options.training} {
  Scheduler{*this, graph, options}.schedule();
  if (training && options.fuse)
    mask_relus(graph, *this);
  if (training && (options.narrow_saved || options.recompute_cheap || options.arena_limit != none))
    *this = plan_recomputation(graph, *this, options);
  else
    plan_memory(*this, options.reuse_memory);
}

size_t Plan::source_of(size_t buffer) const {
  while (buffers[buffer].view_of != none)
    buffer = buffers[buffer].view_of;
  return buffer;
}

size_t least_arena_bytes(const Graph &graph, PlanOptions options) {
  options.arena_limit = 0;
  return Plan{graph, options}.arena_bytes;
}

} // namespace nntrainer
