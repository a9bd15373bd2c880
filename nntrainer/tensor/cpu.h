#pragma once

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/thread_pool.h"

#include <span>

namespace nntrainer {

struct Kernels;

/// What ops run on: a back end's kernels, a thread pool, and a fixed workspace for each thread.
/// One thread at a time may drive it; separate models have separate ones.
class Cpu {
public:
  /// Holds the packed panels of a matrix product.
  static constexpr size_t workspace_bytes = size_t{1} << 20;

  /// By default, all usable cores and the back end of `default_backend()`.
  explicit Cpu(size_t threads = 0, const Kernels *kernels = nullptr, bool mixed_precision = false);

  const Kernels &kernels() const { return *table; }
  size_t threads() const { return pool.size(); }
  /// The threads that a job started here would get: 1 inside another job.
  size_t free_threads() const { return pool.in_parallel() ? 1 : pool.size(); }
  size_t thread_index() const { return pool.thread_index(); }

  /// The calling thread's workspace. It belongs to the innermost op, and no content outlives it.
  std::span<float> workspace() const;

  /// Calls `task(i)` for each i below `count`. Ops called inside a task stay on its thread.
  void parallel_for(size_t count, FunctionRef<void(size_t)> task) { pool.run(count, task); }

  /// Covers [0, count) with calls of `task(begin, end)`, each of `grain` items but the last.
  /// The borders do not depend on timing, so neither do the results.
  void parallel_ranges(size_t count, size_t grain, FunctionRef<void(size_t, size_t)> task);

  /// Products may round their operands to BF16. They still sum in FP32.
  bool mixed_precision;

private:
  const Kernels *table;
  ThreadPool pool;
  AlignedBuffer workspaces;
};

} // namespace nntrainer
