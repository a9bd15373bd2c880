#include "nntrainer/base/profiler.h"

#include <gtest/gtest.h>

namespace nntrainer::test {
namespace {

using namespace std::chrono_literals;

TEST(Profiler, KeepsTotalsAndATimeline) {
  Profiler profiler;
  const size_t forward = profiler.item("fc", "forward");
  const size_t backward = profiler.item("fc", "backward");
  EXPECT_EQ(profiler.item("fc", "forward"), forward);
  const auto start = Profiler::Clock::now();
  profiler.record(forward, start, start + 1s);
  profiler.record(backward, start + 1s, start + 3s);
  profiler.record(forward, start + 3s, start + 3500ms);

  EXPECT_EQ(profiler.items()[forward].calls, 2);
  EXPECT_EQ(profiler.items()[forward].seconds, 1.5);
  EXPECT_EQ(profiler.items()[backward].phase, "backward");
  const auto &events = profiler.events();
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[1].item, backward);
  EXPECT_EQ(events[1].seconds, 2);
  EXPECT_NEAR(events[2].start - events[0].start, 3, 1e-9);
}

TEST(Profiler, AFullTimelineStopsWhileTheTotalsGoOn) {
  Profiler profiler;
  const size_t item = profiler.item("fc", "forward");
  const Profiler::Event *storage = profiler.events().data();
  const auto now = Profiler::Clock::now();
  for (size_t i = 0; i < Profiler::most_events + 5; ++i)
    profiler.record(item, now, now);
  EXPECT_EQ(profiler.events().size(), Profiler::most_events);
  EXPECT_EQ(profiler.events().data(), storage);
  EXPECT_EQ(profiler.items()[item].calls, Profiler::most_events + 5);
}

} // namespace
} // namespace nntrainer::test
