#include "nntrainer/base/thread_pool.h"

#include "nntrainer/base/denormals.h"
#include "nntrainer/base/error.h"
#include "test/support/errors.h"

#include <atomic>
#include <latch>
#include <set>
#include <thread>

namespace nntrainer::test {
namespace {

TEST(ThreadPool, RunsEveryTaskOnce) {
  for (size_t threads : {1, 2, 3, 8}) {
    ThreadPool pool{threads};
    EXPECT_EQ(pool.size(), threads);
    for (size_t count : {0, 1, 2, 7, 1000}) {
      std::vector<int> calls(count);
      pool.run(count, [&](size_t i) { ++calls.at(i); });
      EXPECT_EQ(calls, std::vector<int>(count, 1)) << threads << " threads";
    }
  }
}

TEST(ThreadPool, ManyShortJobsEachSeeTheLastOnesResults) {
  ThreadPool pool{3};
  std::vector<size_t> now(5), next(5);
  constexpr size_t jobs = 20'000;
  for (size_t job = 0; job < jobs; ++job, now.swap(next))
    pool.run(5, [&](size_t i) { next[i] = now[(i + job) % 5] + 1; });
  EXPECT_EQ(now, std::vector<size_t>(5, jobs));
}

TEST(ThreadPool, SleepingWorkersWakeAndHaveDistinctIndices) {
  ThreadPool pool{4};
  std::this_thread::sleep_for(std::chrono::milliseconds{5});
  std::latch all_busy{4};
  std::vector<size_t> indices(4);
  pool.run(4, [&](size_t i) {
    all_busy.arrive_and_wait();
    EXPECT_TRUE(pool.in_parallel());
    indices[i] = pool.thread_index();
  });
  EXPECT_EQ(std::set(indices.begin(), indices.end()), (std::set<size_t>{0, 1, 2, 3}));
  EXPECT_FALSE(pool.in_parallel());
  EXPECT_EQ(pool.thread_index(), 0);
}

TEST(ThreadPool, ABlockedThreadsShareIsTakenOver) {
  ThreadPool pool{2};
  std::latch others{9};
  std::atomic<size_t> done = 0, done_before_first = 0;
  pool.run(10, [&](size_t i) {
    if (i == 0) {
      others.wait();
      done_before_first = done.load();
    } else {
      ++done;
      others.count_down();
    }
  });
  EXPECT_EQ(done_before_first, 9);
}

TEST(ThreadPool, ANestedJobStaysOnItsThread) {
  ThreadPool pool{3};
  std::vector<int> calls(60);
  pool.run(6, [&](size_t outer) {
    const auto thread = std::this_thread::get_id();
    const size_t index = pool.thread_index();
    pool.run(10, [&](size_t inner) {
      calls[outer * 10 + inner] +=
          std::this_thread::get_id() == thread && pool.thread_index() == index;
    });
  });
  EXPECT_EQ(calls, std::vector<int>(60, 1));
}

TEST(ThreadPool, RethrowsFromAnyThreadAndGoesOn) {
  for (size_t threads : {1, 3}) {
    ThreadPool pool{threads};
    for (size_t bad = 0; bad < 9; ++bad) {
      const auto task = [&](size_t i) {
        if (i == bad)
          fail("task {}", i);
      };
      EXPECT_TRUE(fails_with([&] { pool.run(9, task); }, {fmt::format("task {}", bad)}));
      EXPECT_FALSE(pool.in_parallel());
    }
    EXPECT_TRUE(fails_with([&] { pool.run(9, [](size_t) { fail("all"); }); }, {"all"}));
    std::atomic<size_t> sum = 0;
    pool.run(9, [&](size_t i) { sum += i; });
    EXPECT_EQ(sum, 36);
  }
}

TEST(ThreadPool, RefusesASizeOutOfRange) {
  EXPECT_TRUE(fails_with([] { ThreadPool{0}; }, {"from 1 to 1024, not 0"}));
  EXPECT_TRUE(fails_with([] { ThreadPool{1025}; }, {"not 1025"}));
}

#if defined(__x86_64__) || defined(__aarch64__)
bool flushes() {
  volatile float smallest_normal = std::numeric_limits<float>::min();
  return smallest_normal / 2 == 0;
}

TEST(Denormals, AreFlushedUntilTheOutermostGuardEnds) {
  EXPECT_FALSE(flushes());
  {
    const FlushDenormals outer;
    { const FlushDenormals inner; }
    EXPECT_TRUE(flushes());
  }
  EXPECT_FALSE(flushes());
}

TEST(Denormals, AreFlushedOnEveryThreadOfAJobAndOnlyThere) {
  for (int threads : {1, 3}) {
    ThreadPool pool(threads);
    std::latch all_busy{threads};
    pool.run(threads, [&](size_t) {
      all_busy.arrive_and_wait();
      EXPECT_TRUE(flushes());
    });
    EXPECT_FALSE(flushes());
  }
}
#endif

TEST(ThreadPoolDeathTest, TheChildOfAForkUsesAndDestroysIt) {
  auto pool = std::make_unique<ThreadPool>(3);
  const auto in_child = [&] {
    std::atomic<int> sum = 0;
    pool->run(10, [&](size_t task) { sum += static_cast<int>(task); });
    pool.reset();
    std::_Exit(sum);
  };
  EXPECT_EXIT(in_child(), testing::ExitedWithCode(45), "");
}

} // namespace
} // namespace nntrainer::test
