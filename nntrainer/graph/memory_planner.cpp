#include "nntrainer/graph/memory_planner.h"

#include <algorithm>
#include <numeric>

namespace nntrainer {
namespace {

/// Groups of buffers that are one piece of memory. A group's first buffer stands for it, and
/// lives as long as any member.
class Groups {
public:
  explicit Groups(std::vector<Buffer> &buffers) : buffers{buffers}, parents(buffers.size()) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  size_t root(size_t buffer) {
    while (parents[buffer] != buffer)
      buffer = parents[buffer] = parents[parents[buffer]];
    return buffer;
  }

  void join(size_t buffer, size_t source) {
    Buffer &group = buffers[parents[buffer] = root(source)];
    group.last = std::max(group.last, buffers[buffer].last);
  }

private:
  std::vector<Buffer> &buffers;
  std::vector<size_t> parents;
};

/// A task may overwrite a source that nothing needs later, and that it holds in one slot only.
bool can_overwrite(const Plan &plan, Groups &groups, size_t task_index, size_t source) {
  const size_t root = groups.root(source);
  if (plan.buffers[root].home != Buffer::Home::Arena ||
      plan.buffers[root].last != time_of_task(task_index))
    return false;
  const auto in_group = [&](size_t other) { return other != none && groups.root(other) == root; };
  const Task &task = plan.tasks[task_index];
  return std::ranges::count_if(task.tensors, in_group) +
             std::ranges::count_if(task.gradients, in_group) ==
         1;
}

/// Views come first, since they lengthen the lives that decide what may be overwritten.
void share_memory(Plan &plan, Groups &groups) {
  for (size_t index = 0; index < plan.buffers.size(); ++index)
    if (plan.buffers[index].view_of != none)
      groups.join(index, plan.buffers[index].view_of);

  // Buffers were made in the order of their writers.
  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer &buffer = plan.buffers[index];
    for (size_t source : buffer.overwrites)
      if (source != none && groups.root(index) == index &&
          can_overwrite(plan, groups, buffer.first / 2, source))
        groups.join(index, source);
  }
}

void measure_lifetimes(Plan &plan) {
  for (size_t index = 0; index < plan.tasks.size(); ++index)
    for (const auto *buffers : {&plan.tasks[index].tensors, &plan.tasks[index].gradients})
      for (size_t used : *buffers)
        if (used != none) {
          Buffer &buffer = plan.buffers[used];
          buffer.first = std::min(buffer.first, time_of_task(index));
          buffer.last = time_of_task(index);
        }
  for (Buffer &buffer : plan.buffers)
    if (buffer.needed_until != Buffer::Until::LastUse) {
      const bool whole_step = buffer.needed_until == Buffer::Until::EndOfStep;
      const size_t next_task = whole_step ? plan.tasks.size() : plan.first_backward_task;
      buffer.last = std::max(buffer.last, time_of_task(next_task) - 1);
    }
}

/// The buffers that stand for their groups in the arena, and a block for each.
std::pair<std::vector<size_t>, std::vector<Block>> gather(Plan &plan, Groups &groups, bool reuse) {
  measure_lifetimes(plan);
  if (reuse)
    share_memory(plan, groups);

  std::vector<size_t> owners;
  std::vector<Block> blocks;
  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer &buffer = plan.buffers[index];
    if (buffer.home == Buffer::Home::Arena && groups.root(index) == index) {
      owners.push_back(index);
      blocks.push_back({buffer.bytes, reuse ? buffer.first : 0, reuse ? buffer.last : 0});
    }
  }
  return {std::move(owners), std::move(blocks)};
}

} // namespace

std::vector<Block> arena_blocks(Plan plan, bool reuse) {
  Groups groups{plan.buffers};
  return gather(plan, groups, reuse).second;
}

void plan_memory(Plan &plan, bool reuse) {
  Groups groups{plan.buffers};
  auto [owners, blocks] = gather(plan, groups, reuse);
  plan.live_bytes = largest_live_set(blocks);
  plan.arena_bytes = pack_arena(blocks);
  for (size_t i = 0; i < owners.size(); ++i)
    plan.buffers[owners[i]].location = blocks[i].offset;

  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer &group = plan.buffers[groups.root(index)];
    plan.buffers[index].home = group.home;
    plan.buffers[index].location = group.location;
  }
}

} // namespace nntrainer
