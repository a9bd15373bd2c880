#include "nntrainer/base/thread_pool.h"

#include "nntrainer/base/denormals.h"
#include "nntrainer/base/error.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace nntrainer {
namespace {

/// Longer than the serial stretches within a step, and far shorter than a scheduler's time slice.
constexpr std::chrono::microseconds spin_time{200};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Returns the new value of `word` once it differs from `old`.
uint32_t await_change(const std::atomic<uint32_t> &word, uint32_t old) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int spin = 0; spin < 64; ++spin) {
      if (const uint32_t now = word.load(std::memory_order_acquire); now != old)
        return now;
      relax();
    }
  } while (std::chrono::steady_clock::now() < deadline);
  word.wait(old);
  return word.load();
}

/// A thread's unclaimed tasks, as one word so that both ends are claimed by compare-and-swap.
class alignas(64) Share {
public:
  void assign(uint64_t begin, uint64_t end) {
    range.store(begin << 32 | end, std::memory_order_release);
  }

  /// The owner takes from the front and others from the back, so that they rarely meet.
  bool claim(bool from_front, size_t &task) {
    for (uint64_t old = range.load(std::memory_order_relaxed);;) {
      const uint64_t begin = old >> 32, end = old & UINT32_MAX;
      if (begin == end)
        return false;
      if (range.compare_exchange_weak(old, from_front ? old + (uint64_t{1} << 32) : old - 1,
                                      std::memory_order_acquire, std::memory_order_relaxed)) {
        task = from_front ? begin : end - 1;
        return true;
      }
    }
  }

private:
  std::atomic<uint64_t> range{0};
};

struct Membership {
  const void *pool = nullptr;
  size_t index = 0;
};
thread_local Membership membership;

} // namespace

struct ThreadPool::State {
  explicit State(size_t threads) : shares(threads) {}

  ~State() {
    stopping = true;
    announce();
    for (std::thread &worker : workers)
      worker.join();
  }

  void announce() {
    ++jobs;
    jobs.notify_all();
  }

  /// `task` is read only after a claim, which the job cannot outlive; so a worker that comes late
  /// finds nothing to do, and nobody waits for it.
  void work(size_t self) {
    uint32_t done = 0;
    for (size_t offset = 0; offset < shares.size(); ++offset) {
      Share &share = shares[(self + offset) % shares.size()];
      for (size_t index; share.claim(offset == 0, index); ++done) {
        try {
          (*task)(index);
        } catch (...) {
          if (!failed.exchange(true))
            failure = std::current_exception();
        }
      }
    }
    if (done > 0 && unfinished.fetch_sub(done) == done)
      unfinished.notify_one();
  }

  void serve(size_t self) {
    const FlushDenormals flush;
    membership = {this, self};
    for (uint32_t seen = await_change(jobs, 0); !stopping; seen = await_change(jobs, seen))
      work(self);
  }

  const pid_t process = getpid();
  std::vector<Share> shares;
  std::vector<std::thread> workers;
  const FunctionRef<void(size_t)> *task = nullptr;
  std::exception_ptr failure;
  std::atomic<bool> failed{false};
  std::atomic<bool> stopping{false};
  alignas(64) std::atomic<uint32_t> jobs{0};
  alignas(64) std::atomic<uint32_t> unfinished{0};
};

ThreadPool::ThreadPool(size_t threads) {
  if (threads < 1 || threads > most_threads)
    fail("the number of threads must be from 1 to {}, not {}", most_threads, threads);
  state = std::make_unique<State>(threads);
  for (size_t index = 1; index < threads; ++index) {
    try {
      state->workers.emplace_back([pool = state.get(), index] { pool->serve(index); });
    } catch (const std::system_error &error) {
      // Going on with fewer would change the bits of the results.
      fail("cannot start thread {} of {}: {}; ask for fewer threads", index + 1, threads,
           error.code().message());
    }
  }
}

ThreadPool::~ThreadPool() {
  // The child of a fork has done all tasks itself, and has no workers that could be joined.
  if (getpid() != state->process)
    std::ignore = state.release();
}

size_t ThreadPool::size() const { return state->shares.size(); }

bool ThreadPool::in_parallel() const { return membership.pool == state.get(); }

size_t ThreadPool::thread_index() const { return in_parallel() ? membership.index : 0; }

void ThreadPool::run(size_t count, FunctionRef<void(size_t)> task) {
  const FlushDenormals flush;
  const size_t threads = size();
  if (count <= 1 || count > UINT32_MAX || threads == 1 || in_parallel()) {
    for (size_t index = 0; index < count; ++index)
      task(index);
    return;
  }

  state->task = &task;
  state->unfinished.store(static_cast<uint32_t>(count), std::memory_order_relaxed);
  for (size_t thread = 0; thread < threads; ++thread)
    state->shares[thread].assign(count * thread / threads, count * (thread + 1) / threads);
  state->announce();

  const Membership outer = std::exchange(membership, {state.get(), 0});
  state->work(0);
  membership = outer;
  for (uint32_t left = state->unfinished.load(); left != 0;)
    left = await_change(state->unfinished, left);

  if (state->failed.load(std::memory_order_relaxed)) {
    state->failed = false;
    std::rethrow_exception(std::exchange(state->failure, nullptr));
  }
}

} // namespace nntrainer
