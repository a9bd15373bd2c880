#include "nntrainer/layers/language/rotary_frequencies.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nntrainer {
namespace {

using enum RotaryScaling;

constexpr double full_turn = 2 * std::numbers::pi;

void check(const RotaryFrequencies &f, size_t pairs) {
  const std::string scaling = Value<RotaryScaling>::print(f.scaling);
  if (f.scaling != None && !f.factor)
    fail("scaling = {} needs a factor", scaling);
  if (f.scaling == None && f.factor.value_or(1) != 1)
    fail("factor needs a scaling: linear, llama3 or yarn");
  if ((f.scaling == Llama3 || f.scaling == Yarn) && !f.original_context)
    fail("scaling = {} needs original_context", scaling);
  if (f.high_freq_factor < f.low_freq_factor)
    fail("high_freq_factor = {} is below low_freq_factor = {}", f.high_freq_factor,
         f.low_freq_factor);
  if (f.beta_fast < f.beta_slow)
    fail("beta_fast = {} is below beta_slow = {}", f.beta_fast, f.beta_slow);
  if (!f.frequency_divisors.empty() && f.frequency_divisors.size() != pairs)
    fail("frequency_divisors has {} values, but there are {} pairs", f.frequency_divisors.size(),
         pairs);
}

/// 0 up to `low`, 1 from `high` on, and linear between.
double ramp(double x, double low, double high) {
  return low == high ? x > low : std::clamp((x - low) / (high - low), 0., 1.);
}

/// How much of the slowing by `factor` a pair gets. Llama 3 and YaRN spare the pairs that turn
/// often within the original context; one blends by the number of turns, the other by the pair's.
double slowed_share(const RotaryFrequencies &f, size_t pair, size_t pairs, double frequency) {
  if (f.scaling == None || f.scaling == Linear)
    return 1;
  const double context = static_cast<double>(*f.original_context);
  if (f.scaling == Llama3)
    return 1 - ramp(context * frequency / full_turn, f.low_freq_factor, f.high_freq_factor);

  const auto pair_that_makes = [&](double turns) {
    return pairs * std::log(context / (turns * full_turn)) / std::log(double{f.theta});
  };
  const double low = pair_that_makes(f.beta_fast), high = pair_that_makes(f.beta_slow);
  return ramp(pair, std::max(f.truncate ? std::floor(low) : low, 0.),
              std::min(f.truncate ? std::ceil(high) : high, 2. * pairs - 1));
}

} // namespace

std::vector<double> RotaryFrequencies::of_pairs(size_t pairs) const {
  check(*this, pairs);
  std::vector<double> frequencies(pairs);
  for (size_t k = 0; k < pairs; ++k) {
    const double plain = std::pow(double{theta}, -1. * k / pairs);
    frequencies[k] =
        std::lerp(plain, plain / factor.value_or(1), slowed_share(*this, k, pairs, plain)) /
        (frequency_divisors.empty() ? 1 : frequency_divisors[k]);
  }
  return frequencies;
}

float RotaryFrequencies::gain() const {
  const float stretch = scaling == Yarn ? std::max(factor.value_or(1), 1.f) : 1;
  return attention_factor.value_or(1 + 0.1f * std::log(stretch));
}

} // namespace nntrainer
