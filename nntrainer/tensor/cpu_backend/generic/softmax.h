#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/vector_math.h"

namespace nntrainer {
namespace {
namespace activation {

template <Vector V> [[gnu::flatten]] SoftmaxTotals softmax(const float *x, float *y, size_t n) {
  V peaks{-math::infinity};
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    peaks = max(padded(V::load(x + i, lanes), lanes, -math::infinity), peaks);
  });
  const float peak = max_lanes(peaks), largest = peak == -math::infinity ? 0 : peak;

  const auto sum = static_cast<float>(sum_over<V>(n, [&](size_t i, auto lanes) {
    const V e = math::exp(V::load(x + i, lanes) - V{largest});
    e.store(y + i, lanes);
    return e;
  }));
  const V scale{sum == 0 ? 0 : 1 / sum};
  for_each_vector<V>(
      n, [&](size_t i, auto lanes) { (V::load(y + i, lanes) * scale).store(y + i, lanes); });
  return {largest, sum};
}

template <Vector V>
[[gnu::flatten]] void softmax_backward(const float *y, const float *dy, float *dx, size_t n) {
  const V mean{static_cast<float>(dot_product<V>(y, dy, n))};
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    (V::load(y + i, lanes) * (V::load(dy + i, lanes) - mean)).store(dx + i, lanes);
  });
}

} // namespace activation
} // namespace
} // namespace nntrainer
