#pragma once

#include "nntrainer/tensor/cpu_backend/generic/lanes.h"
#include "nntrainer/tensor/cpu_backend/normalization.h"

// A row stays in the cache, so these take several passes over it, and backward measures it again
// instead of asking for saved statistics.
namespace nntrainer {
namespace {
namespace normalization {

/// The normalised row is u = (x - mean) * inverse.
struct RowStatistics {
  float mean, inverse;
  /// The gradient of `inverse` is -inverse² * u * share.
  float share;
};

template <Vector V>
[[gnu::flatten]] RowStatistics measure_row(const RowNorm &norm, const float *x, size_t n) {
  const auto count = static_cast<double>(n);
  float mean = 0;
  if (norm.scale == RowScale::Deviation)
    mean = static_cast<float>(
        sum_over<V>(n, [&](size_t i, auto lanes) { return V::load(x + i, lanes); }) / count);
  const double squares = sum_over<V>(n, [&](size_t i, auto lanes) {
    const V deviation = V::load(x + i, lanes) - V{mean};
    return deviation * deviation;
  });
  if (norm.scale != RowScale::Length)
    return {mean, static_cast<float>(1 / __builtin_sqrt(squares / count + norm.epsilon)),
            static_cast<float>(1 / count)};
  const auto length = static_cast<float>(__builtin_sqrt(squares));
  return length < norm.epsilon ? RowStatistics{0, 1 / norm.epsilon, 0}
                               : RowStatistics{0, 1 / length, 1};
}

template <Vector V, class Lanes> V load_or(const float *from, size_t i, Lanes lanes, float absent) {
  return from ? V::load(from + i, lanes) : V{absent};
}

template <Vector V> void row(const RowNorm &norm, const float *x, float *y, size_t n) {
  const RowStatistics stats = measure_row<V>(norm, x, n);
  const float *gamma = norm.gamma, *beta = norm.beta;
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const V u = (V::load(x + i, lanes) - V{stats.mean}) * V{stats.inverse};
    fma(u, load_or<V>(gamma, i, lanes, 1), load_or<V>(beta, i, lanes, 0)).store(y + i, lanes);
  });
}

template <Vector V>
[[gnu::flatten]] void row_backward(const RowNorm &norm, const float *x, const float *dy, float *dx,
                                   float *d_gamma, float *d_beta, size_t n) {
  const RowStatistics stats = measure_row<V>(norm, x, n);
  const auto u = [&](size_t i, auto lanes) {
    return (V::load(x + i, lanes) - V{stats.mean}) * V{stats.inverse};
  };
  const auto du = [&, gamma = norm.gamma](size_t i, auto lanes) {
    return V::load(dy + i, lanes) * load_or<V>(gamma, i, lanes, 1);
  };

  if (d_gamma || d_beta)
    for_each_vector<V>(n, [&](size_t i, auto lanes) {
      const V g = V::load(dy + i, lanes);
      if (d_gamma)
        fma(g, u(i, lanes), V::load(d_gamma + i, lanes)).store(d_gamma + i, lanes);
      if (d_beta)
        (g + V::load(d_beta + i, lanes)).store(d_beta + i, lanes);
    });
  if (!dx)
    return;

  const double sum = norm.scale == RowScale::Deviation ? sum_over<V>(n, du) : 0;
  const double projection =
      sum_over<V>(n, [&](size_t i, auto lanes) { return du(i, lanes) * u(i, lanes); });
  const V shift{static_cast<float>(sum * stats.share)},
      slope{static_cast<float>(projection * stats.share)};
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    ((du(i, lanes) - fma(u(i, lanes), slope, shift)) * V{stats.inverse}).store(dx + i, lanes);
  });
}

} // namespace normalization
} // namespace
} // namespace nntrainer
