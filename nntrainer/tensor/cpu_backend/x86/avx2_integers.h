#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"
#include "nntrainer/tensor/cpu_backend/x86/avx2_vector.h"

namespace nntrainer {
namespace {

struct Avx2Integers {
  using Floats = Avx2;
  using Words = Avx2::Bits;
  using Raw = __m256i;

  static Words load_bytes(const void *from) {
    return Words(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
  }
  static void store_bytes(Words words, void *to) {
    const __m128i shorts = _mm_packs_epi32(low(words), high(words));
    _mm_storeu_si64(to, _mm_packs_epi16(shorts, shorts));
  }
  static Words load_shorts(const void *from) {
    return Words(_mm256_cvtepu16_epi32(load_128(from)));
  }
  static void store_shorts(Words words, void *to) {
    store_128(_mm_packus_epi32(low(words), high(words)), to);
  }
  static Floats load_halves(const void *from) { return _mm256_cvtph_ps(load_128(from)); }
  static void store_halves(Floats floats, void *to) {
    store_128(_mm256_cvtps_ph(floats.raw, _MM_FROUND_TO_NEAREST_INT), to);
  }

  static Floats to_floats(Words words) { return _mm256_cvtepi32_ps(Raw(words)); }
  static Words round(Floats floats) { return Words(_mm256_cvtps_epi32(floats.raw)); }

  static Words look_up(const void *table, Words indices) {
    return Words(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_128(table)), Raw(indices)));
  }

  static Words broadcast(const void *from) {
    return Words(_mm256_set1_epi32(load_as<int32_t>(from)));
  }
  /// The sums of two products of an unsigned and a signed byte, in 16 bits.
  static Words multiply_bytes(Words a, Words b) {
    return Words(_mm256_maddubs_epi16(Raw(a), Raw(b)));
  }
  static Words add_shorts(Words a, Words b) { return Words(_mm256_add_epi16(Raw(a), Raw(b))); }
  /// Each lane's two signed 16-bit numbers, added up.
  static Words sum_shorts(Words a) {
    return Words(_mm256_madd_epi16(Raw(a), _mm256_set1_epi16(1)));
  }
  static Words abs_bytes(Words a) { return Words(_mm256_abs_epi8(Raw(a))); }
  static Words negate_bytes(Words a, Words where_negative) {
    return Words(_mm256_sign_epi8(Raw(a), Raw(where_negative)));
  }

private:
  static __m128i low(Words words) { return _mm256_castsi256_si128(Raw(words)); }
  static __m128i high(Words words) { return _mm256_extracti128_si256(Raw(words), 1); }
  static __m128i load_128(const void *from) {
    return _mm_loadu_si128(static_cast<const __m128i_u *>(from));
  }
  static void store_128(__m128i bits, void *to) {
    _mm_storeu_si128(static_cast<__m128i_u *>(to), bits);
  }
};

} // namespace
} // namespace nntrainer
