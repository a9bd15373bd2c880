#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

#include <arm_neon.h>

namespace nntrainer {
namespace {

struct Neon {
  using Mask = uint32x4_t;
  using Bits = uint32_t __attribute__((vector_size(16)));
  static constexpr size_t width = 4;
  static constexpr size_t registers = 32;

  Neon() = default;
  Neon(float32x4_t lanes) : raw{lanes} {}
  Neon(float value) : raw{vdupq_n_f32(value)} {}

  static Neon load(const float *from, Whole = {}) { return vld1q_f32(from); }
  /// NEON has no masked loads or stores, so a partial one goes by a pair and a single lane.
  static Neon load(const float *from, Partial lanes) {
    if (lanes.count >= width)
      return load(from);
    const float32x2_t zero = vdup_n_f32(0);
    const float32x2_t odd = lanes.count % 2 ? vld1_lane_f32(from + lanes.count - 1, zero, 0) : zero;
    return lanes.count >= 2 ? vcombine_f32(vld1_f32(from), odd) : vcombine_f32(odd, zero);
  }
  void store(float *to, Whole = {}) const { vst1q_f32(to, raw); }
  void store(float *to, Partial lanes) const {
    if (lanes.count >= width)
      return store(to);
    if (lanes.count >= 2)
      vst1_f32(to, vget_low_f32(raw));
    if (lanes.count % 2)
      to[lanes.count - 1] = lanes.count == 1 ? raw[0] : raw[2];
  }

  friend Neon operator+(Neon a, Neon b) { return vaddq_f32(a.raw, b.raw); }
  friend Neon operator-(Neon a, Neon b) { return vsubq_f32(a.raw, b.raw); }
  friend Neon operator*(Neon a, Neon b) { return vmulq_f32(a.raw, b.raw); }
  friend Neon operator/(Neon a, Neon b) { return vdivq_f32(a.raw, b.raw); }
  friend Neon fma(Neon a, Neon b, Neon c) { return vfmaq_f32(c.raw, a.raw, b.raw); }
  friend Neon sqrt(Neon a) { return vsqrtq_f32(a.raw); }
  friend Neon abs(Neon a) { return vabsq_f32(a.raw); }

  friend Mask operator<(Neon a, Neon b) { return vcltq_f32(a.raw, b.raw); }
  friend Mask operator<=(Neon a, Neon b) { return vcleq_f32(a.raw, b.raw); }
  friend Mask operator==(Neon a, Neon b) { return vceqq_f32(a.raw, b.raw); }
  friend Neon select(Mask mask, Neon yes, Neon no) { return vbslq_f32(mask, yes.raw, no.raw); }
  // `fmax` returns a NaN from either side, and `fmaxnm` from neither.
  friend Neon max(Neon a, Neon b) { return select(b < a, a, b); }
  friend Neon min(Neon a, Neon b) { return select(a < b, a, b); }

  friend Neon zip_low(Neon a, Neon b) { return vzip1q_f32(a.raw, b.raw); }
  friend Neon zip_high(Neon a, Neon b) { return vzip2q_f32(a.raw, b.raw); }

  friend float sum_lanes(Neon v) { return vaddvq_f32(v.raw); }
  friend float max_lanes(Neon v) { return vmaxvq_f32(v.raw); }

  float32x4_t raw;
};

} // namespace
} // namespace nntrainer
