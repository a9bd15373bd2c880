#pragma once

#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"
#include "nntrainer/tensor/cpu_backend/x86/avx2_vector.h"

namespace nntrainer {
namespace {

template <> struct GemmTraits<Avx2> {
  static constexpr size_t tile_rows[] = {8, 6};
  static constexpr size_t block_depth = 256;
  /// Half of the 256 KiB that the oldest CPUs with AVX2 have.
  static constexpr size_t block_elements = 32 * 1024;

  static void transpose(Avx2 (&rows)[8]) {
    __m256 pairs[8], quads[8];
    unrolled<4>([&](size_t i) {
      pairs[2 * i] = _mm256_unpacklo_ps(rows[2 * i].raw, rows[2 * i + 1].raw);
      pairs[2 * i + 1] = _mm256_unpackhi_ps(rows[2 * i].raw, rows[2 * i + 1].raw);
    });
    unrolled<4>([&](size_t i) {
      const size_t first = i / 2 * 4 + i % 2;
      quads[2 * i] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0x44);
      quads[2 * i + 1] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0xee);
    });
    unrolled<4>([&](size_t i) {
      rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
      rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    });
  }
};

} // namespace
} // namespace nntrainer
