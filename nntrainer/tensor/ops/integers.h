#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>

// Conversions of plain integers. They are the same on every CPU, so they have no kernels. The
// result has room for all values.
namespace nntrainer::ops {

template <std::integral Integer>
void integers_to_floats(std::span<const Integer> x, std::span<float> y) {
  std::ranges::transform(x, y.begin(), [](Integer value) { return static_cast<float>(value); });
}

/// Drops the fraction. Values out of range become the nearest in it, and NaN becomes 0.
template <std::integral Integer>
  requires(sizeof(Integer) <= 4)
void floats_to_integers(std::span<const float> x, std::span<Integer> y) {
  using Limits = std::numeric_limits<Integer>;
  std::ranges::transform(x, y.begin(), [](double value) {
    return static_cast<Integer>(
        std::isnan(value) ? 0 : std::clamp<double>(value, Limits::min(), Limits::max()));
  });
}

/// Each byte gives two values from 0 to 15, its high half first.
inline void nibbles_to_floats(std::span<const uint8_t> x, std::span<float> y) {
  for (size_t i = 0; i < x.size(); ++i) {
    y[2 * i] = static_cast<float>(x[i] >> 4);
    y[2 * i + 1] = static_cast<float>(x[i] & 15);
  }
}

} // namespace nntrainer::ops
