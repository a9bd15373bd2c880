#include "nntrainer/graph/paging.h"

#include "nntrainer/tensor/ops/weight_matrix.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace nntrainer {
namespace {

void advise(const Tensor &mapped, int advice) {
  const std::span<std::byte> bytes = mapped.bytes();
  const size_t lead =
      reinterpret_cast<uintptr_t>(bytes.data()) % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(bytes.data() - lead, lead + bytes.size(), advice);
}

} // namespace

void release(const HeldTensor &weight) {
  if (weight.is_streamed && !weight.packed)
    advise(weight.tensor, MADV_DONTNEED);
}

WeightPager::WeightPager(const Graph &graph, const Plan &plan, const TensorStore &weights) {
  if (std::ranges::none_of(weights, &HeldTensor::is_streamed))
    return;
  std::ranges::for_each(weights, release); // an earlier run may have kept others

  turns.resize(plan.tasks.size());
  TensorStore upcoming;
  for (size_t index = turns.size(); index-- > 0;) {
    using enum Task::Kind;
    const Task &task = plan.tasks[index];
    if (task.kind != Forward && task.kind != Backward && task.kind != Repeat)
      continue;
    TensorStore read_whole;
    for (size_t number : graph.nodes[task.node].weights)
      if (const WeightSpec &spec = graph.weights[number].spec; weights[number].is_streamed) {
        turns[index].used.push_back(weights[number]);
        if (spec.use != WeightUse::Rows && !spec.is_seldom_read)
          read_whole.push_back(weights[number]);
      }
    if (!turns[index].used.empty())
      turns[index].upcoming = std::exchange(upcoming, read_whole);
  }
}

void WeightPager::before(size_t task) const {
  if (turns.empty())
    return;
  for (const HeldTensor &weight : turns[task].upcoming)
    if (weight.packed)
      weight.packed->expect();
    else
      advise(weight.tensor, MADV_WILLNEED);
}

void WeightPager::after(size_t task) const {
  if (!turns.empty())
    std::ranges::for_each(turns[task].used, release);
}

} // namespace nntrainer
