#include "nntrainer/optimizers/schedule.h"

#include "nntrainer/base/property.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nntrainer {
namespace {

enum class Kind { Constant, Exponential, Step, Cosine, Linear };
constexpr auto names_of(Kind) {
  return choices("constant", "exponential", "step", "cosine", "linear");
}

struct Options {
  std::optional<Kind> type;
  size_t warmup_steps = 0;
  float rate = 0, decay_rate = 0, highest = 0, lowest = 0;
  size_t decay_steps = 0;
  std::vector<float> rates;
  std::vector<size_t> last_steps;
};

constexpr Rule a_rate = required(at_least(0));
constexpr Property type{"type", &Options::type, "The shape of the schedule"};
constexpr Property warmup{"warmup_steps", &Options::warmup_steps, "Steps of rising rate"};
constexpr Property rate{"learning_rate", &Options::rate, a_rate, "The first rate"};
constexpr Property rates{"learning_rate", &Options::rates, a_rate, "The rate of each stage"};
constexpr Property last_steps{"iteration", &Options::last_steps, required(), "Where stages end"};
constexpr Property highest{"max_learning_rate", &Options::highest, a_rate, "The first rate"};
constexpr Property lowest{"min_learning_rate", &Options::lowest, a_rate, "The last rate"};
constexpr Property decay_rate{"decay_rate", &Options::decay_rate, required(above(0)), "A factor"};
constexpr Property decay_steps{"decay_steps", &Options::decay_steps, required(at_least(1)),
                               "The length of the decay"};

Schedule step_schedule(const Options &o, const Section &section) {
  if (o.rates.size() != o.last_steps.size() + 1)
    fail("{} {} in iteration need {} in learning_rate, not {}", section.place("learning_rate"),
         count_of(o.last_steps.size(), "step"), count_of(o.last_steps.size() + 1, "rate"),
         o.rates.size());
  if (std::ranges::adjacent_find(o.last_steps, std::greater_equal{}) != o.last_steps.end())
    fail("{} the steps in iteration must rise", section.place("iteration"));
  return [o](size_t step) {
    return o.rates[std::ranges::lower_bound(o.last_steps, step) - o.last_steps.begin()];
  };
}

/// Falls from the highest rate to the lowest as `remaining(step / decay_steps)` falls from 1 to 0.
Schedule falling_schedule(const Options &o, double (*remaining)(double)) {
  return [o, remaining](size_t step) {
    const double progress = static_cast<double>(step) / static_cast<double>(o.decay_steps);
    return o.lowest + (static_cast<double>(o.highest) - o.lowest) * remaining(progress);
  };
}

Schedule base_schedule(Kind kind, SectionReader &reader, const Section &section) {
  const auto read = [&](const auto &...properties) {
    auto options = reader.read<Options>(std::tuple{properties...});
    reader.finish(fmt::format("the {} schedule", Value<Kind>::print(kind)));
    return options;
  };
  if (kind == Kind::Constant)
    return [rate = read(rate).rate](size_t) { return rate; };
  if (kind == Kind::Step)
    return step_schedule(read(rates, last_steps), section);
  if (kind == Kind::Exponential) {
    const Options o = read(rate, decay_rate, decay_steps);
    return exponential_schedule(o.rate, o.decay_rate, o.decay_steps);
  }

  const Options o = read(highest, lowest, decay_steps);
  if (o.lowest > o.highest)
    fail("{} min_learning_rate is above max_learning_rate", section.place("min_learning_rate"));
  if (kind == Kind::Linear)
    return falling_schedule(o, [](double progress) { return std::max(0., 1 - progress); });
  return falling_schedule(o, [](double progress) {
    return (1 + std::cos(std::numbers::pi * (progress - std::floor(progress)))) / 2;
  });
}

} // namespace

Schedule exponential_schedule(double rate, double decay_rate, size_t decay_steps) {
  return [=](size_t step) {
    return rate *
           std::pow(decay_rate, static_cast<double>(step) / static_cast<double>(decay_steps));
  };
}

Schedule read_schedule(const Section &section) {
  SectionReader reader{section};
  const auto common = reader.read<Options>(std::tuple{type, warmup});
  if (!common.type)
    fail("{} needs a type: one of {}", section.place(), Value<Kind>::form());
  return [base = base_schedule(*common.type, reader, section),
          warmup_steps = static_cast<double>(common.warmup_steps)](size_t step) {
    const auto done = static_cast<double>(step + 1);
    return base(step) * (done < warmup_steps ? done / warmup_steps : 1);
  };
}

} // namespace nntrainer
