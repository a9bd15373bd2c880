#include "nntrainer/graph/replay.h"

#include "nntrainer/graph/costs.h"
#include "nntrainer/graph/memory_planner.h"

#include <algorithm>

namespace nntrainer {

using Role = SlotSpec::Role;

/// Lists what runs after the forward pass.
class Replay::Walk {
public:
  Walk(const Replay &replay, const Choice &dropped)
      : replay{replay}, dropped{dropped}, needed_in(dropped.size(), none),
        repeated(replay.forward_tasks()) {
    events.reserve(replay.stages.size());
    for (size_t index = replay.forward_tasks(); index < replay.stages.size(); ++index) {
      round += replay.plain.tasks[index].kind == Task::Kind::Backward;
      run(index);
    }
  }

  std::vector<Event> events;

private:
  struct Waiting {
    size_t task;
    size_t reads_provided = 0;
  };

  /// Adds the task, after the repeats that it needs. No recursion: they may be a chain that is
  /// deeper than the stack.
  void run(size_t task) {
    for (waiting.push_back({task}); !waiting.empty();) {
      Waiting &next = waiting.back();
      const Stage &stage = replay.stages[next.task];
      if (next.reads_provided < stage.reads.size()) {
        provide(stage.reads[next.reads_provided++]);
        continue;
      }
      // After the repeats, so that no widened copy waits for them.
      widen_reads(stage);
      events.push_back({next.task == task ? Event::Kind::Plain : Event::Kind::Repeat, next.task});
      for (size_t written : stage.writes)
        if (dropped[written])
          needed_in[written] = round;
      waiting.pop_back();
    }
  }

  void provide(size_t buffer) {
    if (!dropped[buffer])
      return;
    const size_t writer = replay.values[buffer].writer;
    if (!repeated[writer] || (dropped[buffer] == Fleeting && is_stale(buffer))) {
      repeated[writer] = true;
      waiting.push_back({writer});
    }
    needed_in[buffer] = round;
  }

  void widen_reads(const Stage &stage) {
    for (size_t buffer : stage.reads)
      if (!dropped[buffer] && replay.values[buffer].is_narrowed()) {
        if (is_stale(buffer))
          events.push_back({Event::Kind::Widen, buffer});
        needed_in[buffer] = round;
      }
  }

  /// A copy that can be made again is held only for the next layer.
  bool is_stale(size_t buffer) const {
    return needed_in[buffer] == none || needed_in[buffer] + 1 < round;
  }

  const Replay &replay;
  const Choice &dropped;
  size_t round = 0;
  std::vector<size_t> needed_in;
  std::vector<char> repeated;
  /// Each task waits for the one after it.
  std::vector<Waiting> waiting;
};

/// Turns events into tasks and buffers.
class Replay::Rewriter {
public:
  Rewriter(const Replay &replay, const Choice &dropped)
      : plan{replay.plain}, replay{replay}, dropped{dropped}, narrowed(dropped.size(), none),
        copies(dropped.size(), none) {
    const std::vector<Event> events = Walk{replay, dropped}.events;
    for (const auto &[kind, index] : events)
      if (kind == Event::Kind::Widen && narrowed[index] == none)
        narrowed[index] = buffer_like(index, replay.values[index].stored_bytes);

    plan.tasks.clear();
    for (size_t index = 0; index < replay.forward_tasks(); ++index)
      add_forward(index);
    plan.first_tail_task = plan.first_backward_task = plan.tasks.size();
    for (const auto &[kind, index] : events)
      if (kind == Event::Kind::Widen)
        add_widening(index);
      else if (kind == Event::Kind::Repeat)
        add_repeat(index);
      else
        add_backward(index);
  }

  Plan plan;

private:
  /// Values are narrowed at once, while they are in the cache. Their last reader may then
  /// overwrite them.
  void add_forward(size_t index) {
    const Task &task = replay.plain.tasks[index];
    plan.tasks.push_back(task);
    for (size_t buffer : replay.stages[index].writes)
      if (narrowed[buffer] != none)
        plan.tasks.push_back({Task::Kind::Narrow, task.node, {buffer, narrowed[buffer]}});
  }

  void add_widening(size_t buffer) {
    const Value &value = replay.values[buffer];
    copies[buffer] = buffer_like(buffer, value.bytes);
    plan.tasks.push_back({Task::Kind::Widen,
                          replay.plain.tasks[value.writer].node,
                          {narrowed[buffer], copies[buffer]}});
  }

  void add_repeat(size_t index) {
    Task task = replay.plain.tasks[index];
    task.kind = Task::Kind::Repeat;
    const LayerSpec &spec = replay.graph.nodes[task.node].spec;
    for (Slot input : spec.inputs)
      task.tensors[input.index] = current(task.tensors[input.index]);

    for (size_t slot = 0; slot < spec.slots.size(); ++slot) {
      const SlotSpec &each = spec.slots[slot];
      size_t &buffer = task.tensors[slot];
      if (each.role == Role::Weight && each.weight.role == WeightRole::State) {
        buffer = plan.buffers.size();
        plan.buffers.push_back({.bytes = bytes_of(each.type, each.shape.elements())});
      } else if (buffer != none && each.role != Role::Input) {
        const size_t original = buffer;
        buffer = buffer_like(original, plan.buffers[original].bytes);
        plan.buffers[buffer].view_of = task.tensors[each.view_of.index];
        plan.buffers[buffer].overwrites = {task.tensors[each.overwrites.index]};
        if (dropped[original])
          copies[original] = buffer;
      }
    }
    plan.tasks.push_back(std::move(task));
  }

  void add_backward(size_t index) {
    for (size_t &buffer : plan.tasks.emplace_back(replay.plain.tasks[index]).tensors)
      buffer = current(buffer);
  }

  size_t current(size_t buffer) const {
    const size_t copy = buffer == none ? none : copies[replay.plain.source_of(buffer)];
    return copy == none ? buffer : copy;
  }

  size_t buffer_like(size_t original, size_t bytes) {
    plan.buffers.push_back({.bytes = bytes, .batched = plan.buffers[original].batched});
    return plan.buffers.size() - 1;
  }

  const Replay &replay;
  const Choice &dropped;
  /// For each value: its 16-bit form, and its latest repeated or widened copy.
  std::vector<size_t> narrowed, copies;
};

Replay::Replay(const Graph &graph, const Plan &plain, const PlanOptions &options)
    : graph{graph}, plain{plain}, options{options}, values(plain.buffers.size()),
      stages(plain.tasks.size()) {
  for (size_t index = 0; index < stages.size(); ++index)
    note_task(index);
  if (options.narrow_saved)
    repeat_what_rounding_would_contradict();
  store_small_values();
  note_working_memory();
}

void Replay::note_task(size_t index) {
  const Task &task = plain.tasks[index];
  const Node &node = graph.nodes[task.node];
  const bool forward = index < forward_tasks();
  const bool is_mask = task.kind == Task::Kind::MakeMask || task.kind == Task::Kind::ApplyMask;
  Stage &stage = stages[index];
  if (forward && !is_mask)
    stage = {.cost = forward_cost(node), .nearly_free = is_nearly_free(node)};

  for (size_t slot = 0; slot < task.tensors.size(); ++slot) {
    if (task.tensors[slot] == none)
      continue;
    const SlotSpec &spec = node.spec.slots[is_mask ? 0 : slot];
    const size_t buffer = plain.source_of(task.tensors[slot]);
    Value &value = values[buffer];
    if (value.writer != none) {
      stage.reads.push_back(buffer);
      value.read_by_backward |= !forward;
      value.last_forward_reader = forward ? index : value.last_forward_reader;
    } else if (forward && plain.buffers[buffer].home == Buffer::Home::Arena) {
      stage.writes.push_back(buffer);
      if (spec.overwrites)
        stage.overwrites = plain.source_of(task.tensors[spec.overwrites.index]);
      const size_t bytes = plain.buffers[buffer].bytes;
      // A layer that sees labels, as a loss does, runs once and is exact. So is a mask.
      const bool is_final = node.label != none || is_mask;
      const bool narrows = options.narrow_saved && spec.type == DataType::FP32 &&
                           spec.role != Role::Saved && !is_final;
      value = {.writer = index,
               .bytes = bytes,
               .stored_bytes = narrows ? bytes / 2 : bytes,
               .may_drop = !is_final};
    }
    // A repeat would start from rounded values, so what must be exact is stored.
    if (options.narrow_saved && spec.exact) {
      value.stored_bytes = value.bytes;
      value.may_drop = false;
    }
  }
}

/// Statistics and the like take next to no memory, and would cost a whole repeat.
void Replay::store_small_values() {
  for (const Stage &stage : stages) {
    size_t written = 0;
    for (size_t buffer : stage.writes)
      written += values[buffer].bytes;
    for (size_t buffer : stage.writes)
      if (Value &value = values[buffer];
          value.read_by_backward && value.may_store && value.bytes <= written / 32)
        value.may_drop = false;
  }
}

/// Attention saves the largest of its exact scores, and a score from rounded inputs may exceed that
/// by enough to overflow. So a layer that keeps inputs beside numbers derived from them is repeated
/// on the rounded inputs.
void Replay::repeat_what_rounding_would_contradict() {
  const auto is_derived = [](const SlotSpec &slot) {
    return slot.role == Role::Saved && slot.type == DataType::FP32;
  };
  const auto is_rounded = [](const SlotSpec &slot) {
    return slot.role == Role::Input && slot.kept && !slot.exact;
  };
  for (size_t task = 0; task < forward_tasks(); ++task) {
    const Node &node = graph.nodes[plain.tasks[task].node];
    if (plain.tasks[task].kind != Task::Kind::Forward || node.label != none ||
        std::ranges::none_of(node.spec.slots, is_derived) ||
        std::ranges::none_of(node.spec.slots, is_rounded))
      continue;
    for (size_t buffer : stages[task].writes)
      if (Value &value = values[buffer]; value.read_by_backward && value.may_drop)
        value.may_store = false;
  }
}

void Replay::note_working_memory() {
  std::vector<Block> blocks = arena_blocks(plain, options.reuse_memory);
  std::erase_if(blocks,
                [&](const Block &block) { return block.first < time_of_task(forward_tasks()); });
  std::vector<size_t> live = live_bytes(blocks), of_node(graph.nodes.size());
  live.resize(time_of_task(stages.size()));
  for (size_t index = stages.size(); index-- > 0;) {
    size_t &most = of_node[plain.tasks[index].node];
    most = std::max(most, live[time_of_task(index)]);
    stages[index].carried_bytes = live[time_of_task(index) - 1];
    stages[index].working_bytes = index < forward_tasks() ? most : live[time_of_task(index)];
  }
}

Replay::Choice Replay::storing_all() const {
  Choice dropped(values.size());
  for (size_t buffer = 0; buffer < values.size(); ++buffer) {
    const Value &value = values[buffer];
    if (value.writer != none && value.may_drop && !(value.read_by_backward && value.may_store))
      dropped[buffer] = Dropped;
  }
  return dropped;
}

Replay::Estimate Replay::estimate(const Choice &dropped) const {
  Estimate result{.repeated = std::vector<char>(forward_tasks())};
  // Backwards in time, memory comes alive at its last reader and goes at its writer.
  std::vector<char> stored(values.size()), copied(values.size());
  size_t live = 0, carried = 0;
  const auto set = [&](char &alive, bool now, size_t bytes) {
    live = live - (alive ? bytes : 0) + (now ? bytes : 0);
    alive = static_cast<char>(now);
  };
  const auto note = [&](size_t more) {
    result.peak_bytes = std::max(result.peak_bytes, live + more);
  };

  const std::vector<Event> events = Walk{*this, dropped}.events;
  for (size_t position = events.size(); position-- > 0;) {
    const auto [kind, index] = events[position];
    if (kind == Event::Kind::Widen) {
      set(stored[index], true, values[index].stored_bytes);
      note(carried);
      set(copied[index], false, values[index].bytes);
      continue;
    }
    const Stage &stage = stages[index];
    size_t reused = 0;
    for (size_t buffer : stage.reads) {
      char &alive = (dropped[buffer] || values[buffer].is_narrowed() ? copied : stored)[buffer];
      reused += buffer == stage.overwrites && !alive ? values[buffer].bytes : 0;
      set(alive, true, values[buffer].bytes);
    }
    if (kind == Event::Kind::Plain) {
      note(stage.working_bytes);
      result.summed_bytes += live;
      carried = stage.carried_bytes;
      continue;
    }
    size_t written = 0;
    for (size_t buffer : stage.writes) {
      written += values[buffer].bytes;
      if (dropped[buffer])
        set(copied[buffer], false, values[buffer].bytes);
    }
    note(carried + written - reused);
    result.repeated[index] = true;
    result.cost += stage.cost;
    result.costly_repeats += !stage.nearly_free;
  }
  return result;
}

Plan Replay::plan(const Choice &dropped) const {
  Plan plan = Rewriter{*this, dropped}.plan;
  plan_memory(plan, options.reuse_memory);
  return plan;
}

} // namespace nntrainer
