#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

// g++ 12 warns about the deliberately undefined operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop

namespace nntrainer {
namespace {

struct Avx512 {
  using Mask = __mmask16;
  using Bits = uint32_t __attribute__((vector_size(64)));
  static constexpr size_t width = 16;
  static constexpr size_t registers = 32;

  Avx512() = default;
  Avx512(__m512 lanes) : raw{lanes} {}
  Avx512(float value) : raw{_mm512_set1_ps(value)} {}

  static Mask first(Partial lanes) { return static_cast<Mask>((1u << lanes.count) - 1); }
  static Avx512 load(const float *from, Whole = {}) { return _mm512_loadu_ps(from); }
  static Avx512 load(const float *from, Partial lanes) {
    return _mm512_maskz_loadu_ps(first(lanes), from);
  }
  void store(float *to, Whole = {}) const { _mm512_storeu_ps(to, raw); }
  void store(float *to, Partial lanes) const { _mm512_mask_storeu_ps(to, first(lanes), raw); }

  friend Avx512 operator+(Avx512 a, Avx512 b) { return _mm512_add_ps(a.raw, b.raw); }
  friend Avx512 operator-(Avx512 a, Avx512 b) { return _mm512_sub_ps(a.raw, b.raw); }
  friend Avx512 operator*(Avx512 a, Avx512 b) { return _mm512_mul_ps(a.raw, b.raw); }
  friend Avx512 operator/(Avx512 a, Avx512 b) { return _mm512_div_ps(a.raw, b.raw); }
  friend Avx512 fma(Avx512 a, Avx512 b, Avx512 c) { return _mm512_fmadd_ps(a.raw, b.raw, c.raw); }
  friend Avx512 max(Avx512 a, Avx512 b) { return _mm512_max_ps(a.raw, b.raw); }
  friend Avx512 min(Avx512 a, Avx512 b) { return _mm512_min_ps(a.raw, b.raw); }
  friend Avx512 sqrt(Avx512 a) { return _mm512_sqrt_ps(a.raw); }
  friend Avx512 abs(Avx512 a) { return _mm512_abs_ps(a.raw); }

  friend Mask operator<(Avx512 a, Avx512 b) { return _mm512_cmp_ps_mask(a.raw, b.raw, _CMP_LT_OQ); }
  friend Mask operator<=(Avx512 a, Avx512 b) {
    return _mm512_cmp_ps_mask(a.raw, b.raw, _CMP_LE_OQ);
  }
  friend Mask operator==(Avx512 a, Avx512 b) {
    return _mm512_cmp_ps_mask(a.raw, b.raw, _CMP_EQ_OQ);
  }
  friend Avx512 select(Mask mask, Avx512 yes, Avx512 no) {
    return _mm512_mask_blend_ps(mask, no.raw, yes.raw);
  }

  friend Avx512 zip_low(Avx512 a, Avx512 b) {
    return __builtin_shufflevector(a.raw, b.raw, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7,
                                   23);
  }
  friend Avx512 zip_high(Avx512 a, Avx512 b) {
    return __builtin_shufflevector(a.raw, b.raw, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14,
                                   30, 15, 31);
  }

  friend float sum_lanes(Avx512 v) { return _mm512_reduce_add_ps(v.raw); }
  friend float max_lanes(Avx512 v) { return _mm512_reduce_max_ps(v.raw); }

  __m512 raw;
};

} // namespace
} // namespace nntrainer
