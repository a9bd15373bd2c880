#include "nntrainer/optimizers/schedule.h"

#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

Schedule schedule_of(std::vector<Setting> keys) {
  return read_schedule({"learningratescheduler", std::move(keys)});
}

void expect_rates(const Schedule &schedule,
                  std::initializer_list<std::pair<size_t, double>> rates) {
  for (const auto &[step, rate] : rates)
    EXPECT_NEAR(schedule(step), rate, 1e-6 * rate) << "step " << step;
}

std::vector<Setting> falling(const std::string &type) {
  return {{"type", type},
          {"max_learning_rate", "1"},
          {"min_learning_rate", "0.2"},
          {"decay_steps", "4"}};
}

TEST(Schedule, ConstantKeepsEvenATinyRate) {
  expect_rates(schedule_of({{"type", "constant"}, {"learning_rate", "1e-7"}}),
               {{0, 1e-7}, {9, 1e-7}});
}

TEST(Schedule, ExponentialHasNoStaircase) {
  expect_rates(schedule_of({{"type", "Exponential"},
                            {"learning_rate", "2"},
                            {"decay_rate", "0.25"},
                            {"decay_steps", "10"}}),
               {{0, 2}, {5, 1}, {20, 0.125}});
}

TEST(Schedule, AStageIncludesItsLastStep) {
  expect_rates(schedule_of({{"type", "step"}, {"learning_rate", "3,2,1"}, {"iteration", "2, 5"}}),
               {{0, 3}, {2, 3}, {3, 2}, {5, 2}, {6, 1}});
}

TEST(Schedule, CosineRestarts) {
  expect_rates(schedule_of(falling("cosine")),
               {{0, 1}, {1, 0.8828427}, {2, 0.6}, {4, 1}, {6, 0.6}});
}

TEST(Schedule, LinearStopsAtItsFloor) {
  expect_rates(schedule_of(falling("linear")), {{0, 1}, {1, 0.8}, {4, 0.2}, {100, 0.2}});
}

TEST(Schedule, WarmUpScalesTheFirstSteps) {
  auto keys = falling("linear");
  keys.push_back({"warmup_steps", "3"});
  expect_rates(schedule_of(keys), {{0, 1. / 3}, {1, 0.8 * 2 / 3}, {2, 0.6}, {3, 0.4}});
}

TEST(Schedule, MistakesAreErrors) {
  const auto refuses = [](std::vector<Setting> keys, std::string_view cause) {
    EXPECT_TRUE(fails_with([&] { schedule_of(keys); }, {"[learningratescheduler]", cause}));
  };
  refuses({{"learning_rate", "1"}}, "needs a type");
  refuses({{"type", "cosin"}}, "did you mean \"cosine\"");
  refuses({{"type", "constant"}, {"learning_rat", "1"}}, "did you mean \"learning_rate\"");
  refuses({{"type", "exponential"}, {"learning_rate", "1"}}, "needs decay_rate and decay_steps");
  refuses({{"type", "step"}, {"learning_rate", "2,1"}, {"iteration", "1,2"}}, "3 rates");
  refuses({{"type", "step"}, {"learning_rate", "3,2,1"}, {"iteration", "2,2"}}, "must rise");
  auto inverted = falling("linear");
  inverted[2].value = "5";
  refuses(inverted, "above max_learning_rate");
}

} // namespace
} // namespace nntrainer::test
