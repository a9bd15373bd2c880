#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

#include <immintrin.h>

namespace nntrainer {
namespace {

struct Avx2 {
  struct Mask {
    __m256 raw;
  };
  using Bits = uint32_t __attribute__((vector_size(32)));
  static constexpr size_t width = 8;
  static constexpr size_t registers = 16;

  Avx2() = default;
  Avx2(__m256 lanes) : raw{lanes} {}
  Avx2(float value) : raw{_mm256_set1_ps(value)} {}

  static __m256i first(Partial lanes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(lanes.count)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Avx2 load(const float *from, Whole = {}) { return _mm256_loadu_ps(from); }
  static Avx2 load(const float *from, Partial lanes) {
    return _mm256_maskload_ps(from, first(lanes));
  }
  void store(float *to, Whole = {}) const { _mm256_storeu_ps(to, raw); }
  void store(float *to, Partial lanes) const { _mm256_maskstore_ps(to, first(lanes), raw); }

  friend Avx2 operator+(Avx2 a, Avx2 b) { return _mm256_add_ps(a.raw, b.raw); }
  friend Avx2 operator-(Avx2 a, Avx2 b) { return _mm256_sub_ps(a.raw, b.raw); }
  friend Avx2 operator*(Avx2 a, Avx2 b) { return _mm256_mul_ps(a.raw, b.raw); }
  friend Avx2 operator/(Avx2 a, Avx2 b) { return _mm256_div_ps(a.raw, b.raw); }
  friend Avx2 fma(Avx2 a, Avx2 b, Avx2 c) { return _mm256_fmadd_ps(a.raw, b.raw, c.raw); }
  friend Avx2 max(Avx2 a, Avx2 b) { return _mm256_max_ps(a.raw, b.raw); }
  friend Avx2 min(Avx2 a, Avx2 b) { return _mm256_min_ps(a.raw, b.raw); }
  friend Avx2 sqrt(Avx2 a) { return _mm256_sqrt_ps(a.raw); }
  friend Avx2 abs(Avx2 a) { return _mm256_andnot_ps(_mm256_set1_ps(-0.f), a.raw); }

  friend Mask operator<(Avx2 a, Avx2 b) { return {_mm256_cmp_ps(a.raw, b.raw, _CMP_LT_OQ)}; }
  friend Mask operator<=(Avx2 a, Avx2 b) { return {_mm256_cmp_ps(a.raw, b.raw, _CMP_LE_OQ)}; }
  friend Mask operator==(Avx2 a, Avx2 b) { return {_mm256_cmp_ps(a.raw, b.raw, _CMP_EQ_OQ)}; }
  friend Avx2 select(Mask mask, Avx2 yes, Avx2 no) {
    return _mm256_blendv_ps(no.raw, yes.raw, mask.raw);
  }

  friend Avx2 zip_low(Avx2 a, Avx2 b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a.raw, b.raw),
                                  _mm256_unpackhi_ps(a.raw, b.raw), 0x20);
  }
  friend Avx2 zip_high(Avx2 a, Avx2 b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a.raw, b.raw),
                                  _mm256_unpackhi_ps(a.raw, b.raw), 0x31);
  }

  template <class Combine> float fold(Combine combine) const {
    Avx2 v = combine(*this, _mm256_permute2f128_ps(raw, raw, 1));
    v = combine(v, _mm256_permute_ps(v.raw, 0b01'00'11'10));
    return _mm256_cvtss_f32(combine(v, _mm256_permute_ps(v.raw, 0b10'11'00'01)).raw);
  }
  friend float sum_lanes(Avx2 v) {
    return v.fold([](Avx2 a, Avx2 b) { return a + b; });
  }
  friend float max_lanes(Avx2 v) {
    return v.fold([](Avx2 a, Avx2 b) { return max(a, b); });
  }

  __m256 raw;
};

} // namespace
} // namespace nntrainer
