#pragma once

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/sanitizers.h"
#include "nntrainer/graph/plan.h"

#if NNTR_HAS_ASAN
#include <sanitizer/asan_interface.h>
#endif

// To AddressSanitizer an arena is one allocation. This shows it the tensors within, and is nothing
// in other builds.
namespace nntrainer {

#if NNTR_HAS_ASAN

/// Planned offsets are doubled, which leaves a gap behind each tensor and the plan as it is.
constexpr size_t arena_spread = 2;

/// While one exists, only the buffers of the current task may be touched.
class ArenaPoison {
public:
  ArenaPoison(const Plan &plan, const AlignedBuffer &arena) : plan{plan}, arena{arena} {
    __asan_poison_memory_region(arena.data(), arena.size());
  }
  ArenaPoison(const ArenaPoison &) = delete;
  ~ArenaPoison() { __asan_unpoison_memory_region(arena.data(), arena.size()); }

  void open(const Task &task) const { mark(task, __asan_unpoison_memory_region); }
  void close(const Task &task) const { mark(task, __asan_poison_memory_region); }

private:
  void mark(const Task &task, void (*change)(const volatile void *, size_t)) const {
    for (const auto *buffers : {&task.tensors, &task.gradients})
      for (const size_t index : *buffers)
        if (index != none && plan.buffers[index].home == Buffer::Home::Arena)
          change(arena.data() + arena_spread * plan.buffers[index].location,
                 plan.buffers[index].bytes);
  }

  const Plan &plan;
  const AlignedBuffer &arena;
};

#else

constexpr size_t arena_spread = 1;

struct ArenaPoison {
  ArenaPoison(const Plan &, const AlignedBuffer &) {}
  void open(const Task &) const {}
  void close(const Task &) const {}
};

#endif

} // namespace nntrainer
