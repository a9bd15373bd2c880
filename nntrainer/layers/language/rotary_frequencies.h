#pragma once

#include "nntrainer/base/value.h"

namespace nntrainer {

/// Ways to stretch a rotary embedding over a longer context than it was trained on.
enum class RotaryScaling { None, Linear, Llama3, Yarn };
constexpr auto names_of(RotaryScaling) { return choices("none", "linear", "llama3", "yarn"); }

/// The properties of `rotary` that decide its angles.
struct RotaryFrequencies {
  float theta = 0;
  RotaryScaling scaling = RotaryScaling::None;
  std::optional<float> factor;
  std::optional<size_t> original_context;
  float low_freq_factor = 1, high_freq_factor = 4;
  float beta_fast = 32, beta_slow = 1;
  bool truncate = true;
  std::optional<float> attention_factor;
  std::vector<float> frequency_divisors;

  /// Each pair's radians per position. It throws if the properties do not fit together.
  std::vector<double> of_pairs(size_t pairs) const;
  /// What the turned values are multiplied by.
  float gain() const;
};

} // namespace nntrainer
