#pragma once

#include "nntrainer/base/function_ref.h"

#include <cstddef>
#include <memory>

namespace nntrainer {

/// Runs the tasks of one job at a time on the calling thread and `threads - 1` workers.
///
/// Each thread starts on its own contiguous share of the tasks, so that consecutive jobs find
/// their data in the same core's cache, and then takes from the others' shares, so that a slow or
/// sleeping core holds up nobody. Workers spin briefly between jobs and then sleep.
class ThreadPool {
public:
  static constexpr size_t most_threads = 1024;

  explicit ThreadPool(size_t threads);
  ~ThreadPool();

  size_t size() const;

  /// Calls `task(i)` for every i below `count`, with denormals flushed, and rethrows the first
  /// exception. Called from inside a task, it runs the inner tasks on that thread.
  void run(size_t count, FunctionRef<void(size_t)> task);

  /// Below `size()` and distinct among the threads of a job; 0 outside one.
  size_t thread_index() const;

  /// Whether this thread is inside a job that is shared among threads.
  bool in_parallel() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace nntrainer
