#pragma once

#include "nntrainer/tensor/cpu_backend/generic/quantized_formats.h"

namespace nntrainer {
namespace {

/// 127 over anything less would overflow.
constexpr float least_peak = 1e-36f;

/// The part of a row of x that meets one block of the format F, as scale * level.
template <class F> struct InputBlock {
  int8_t levels[F::elements];
  float scale;
  /// What each group's zero or offset adds to a product. It takes only the sum of these levels.
  union {
    int32_t start; ///< -zero * sum, from which the integer sum starts
    float sum;     ///< which multiplies the offset
  } groups[F::groups];
};

/// Each step is exact or a single rounding, so every back end gives the same bytes.
template <class F>
[[gnu::flatten]] void quantize_input(const float *x, size_t k, std::byte *input) {
  using I = typename F::I;
  using V = typename I::Floats;
  for (size_t b = 0; b < k / F::elements; ++b, x += F::elements) {
    auto &block = reinterpret_cast<InputBlock<F> *>(input)[b];
    V peaks{0.f};
    for (size_t e = 0; e < F::elements; e += V::width)
      peaks = max(abs(V::load(x + e)), peaks);
    const float peak = max_lanes(peaks);
    const V inverse{peak > least_peak ? 127 / peak : 0};
    block.scale = peak / 127;

    for (size_t group = 0; group < F::groups; ++group) {
      V sums{0.f};
      for (size_t e = 0; e < F::group_elements; e += V::width) {
        const size_t at = group * F::group_elements + e;
        const V values = V::load(x + at);
        const auto levels = I::round(values * inverse);
        I::store_bytes(levels, block.levels + at);
        // NaN or infinity has no level; times zero it spoils the sum, and so the scale.
        sums = sums + fma(values, V{0.f}, I::to_floats(levels));
      }
      float sum = sum_lanes(sums);
      if (__builtin_isnan(sum)) {
        block.scale = sum;
        sum = 0;
      }
      if constexpr (HasOffset<F>)
        block.groups[group].sum = F::groups == 1 ? sum * block.scale : sum;
      else
        block.groups[group].start = -F::zero * static_cast<int32_t>(sum);
    }
  }
}

} // namespace
} // namespace nntrainer
