#pragma once

#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_vector.h"

namespace nntrainer {
namespace {

template <> struct GemmTraits<Avx512> {
  static constexpr size_t tile_rows[] = {8, 8, 8, 6};
  static constexpr size_t block_depth = 512;
  /// Half of the 512 KiB that laptops with AVX-512 have.
  static constexpr size_t block_elements = 64 * 1024;

  /// Each round interleaves the upper half of the rows with the lower half.
  static void transpose(Avx512 (&rows)[16]) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    unrolled<4>([&](size_t) {
      __m512 mixed[16];
      unrolled<8>([&](size_t i) {
        mixed[2 * i] = _mm512_permutex2var_ps(rows[i].raw, low, rows[i + 8].raw);
        mixed[2 * i + 1] = _mm512_permutex2var_ps(rows[i].raw, high, rows[i + 8].raw);
      });
      unrolled<16>([&](size_t i) { rows[i] = mixed[i]; });
    });
  }
};

} // namespace
} // namespace nntrainer
