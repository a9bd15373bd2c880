#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_vector.h"

namespace nntrainer {
namespace {

struct Avx512Integers {
  using Floats = Avx512;
  using Words = Avx512::Bits;
  using Raw = __m512i;

  static Words load_bytes(const void *from) {
    return Words(_mm512_cvtepi8_epi32(_mm_loadu_epi8(from)));
  }
  static void store_bytes(Words words, void *to) {
    _mm_storeu_epi8(to, _mm512_cvtepi32_epi8(Raw(words)));
  }
  static Words load_shorts(const void *from) {
    return Words(_mm512_cvtepu16_epi32(_mm256_loadu_epi16(from)));
  }
  static void store_shorts(Words words, void *to) {
    _mm256_storeu_epi16(to, _mm512_cvtepi32_epi16(Raw(words)));
  }
  static Floats load_halves(const void *from) { return _mm512_cvtph_ps(_mm256_loadu_epi16(from)); }
  static void store_halves(Floats floats, void *to) {
    _mm256_storeu_epi16(to, _mm512_maskz_cvtps_ph(0xffff, floats.raw, _MM_FROUND_TO_NEAREST_INT));
  }

  static Floats to_floats(Words words) { return _mm512_cvtepi32_ps(Raw(words)); }
  static Words round(Floats floats) { return Words(_mm512_cvtps_epi32(floats.raw)); }

  static Words look_up(const void *table, Words indices) {
    return Words(_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_epi8(table)), Raw(indices)));
  }

  static Words broadcast(const void *from) {
    return Words(_mm512_set1_epi32(load_as<int32_t>(from)));
  }
  static Words multiply_bytes(Words a, Words b) {
    return Words(_mm512_maddubs_epi16(Raw(a), Raw(b)));
  }
  static Words add_shorts(Words a, Words b) { return Words(_mm512_add_epi16(Raw(a), Raw(b))); }
  static Words sum_shorts(Words a) {
    return Words(_mm512_madd_epi16(Raw(a), _mm512_set1_epi16(1)));
  }
  static Words abs_bytes(Words a) { return Words(_mm512_abs_epi8(Raw(a))); }
  static Words negate_bytes(Words a, Words where_negative) {
    return Words(
        _mm512_mask_sub_epi8(Raw(a), _mm512_movepi8_mask(Raw(where_negative)), Raw{}, Raw(a)));
  }
};

} // namespace
} // namespace nntrainer
