#pragma once

#include "nntrainer/tensor/cpu_backend/arm/neon_integers.h"

namespace nntrainer {
namespace {

/// With `sdot`, which takes a quad of x from any lane, so that one load serves four.
struct NeonDotprod : NeonIntegers {
  static constexpr size_t tile_rows = 4, tile_vectors = 2;

  template <int bits> struct Dot {
    void start(const int32_t *first) { sum = vld1q_dup_s32(first); }
    void add(Words weights, const int8_t *x, size_t quad) {
      const int8x16_t w = int8x16_t(weights), quads = vld1q_s8(x + quad / 4 * 16);
      // clang-format off
      switch (quad % 4) {
      case 0:  sum = vdotq_laneq_s32(sum, w, quads, 0); break;
      case 1:  sum = vdotq_laneq_s32(sum, w, quads, 1); break;
      case 2:  sum = vdotq_laneq_s32(sum, w, quads, 2); break;
      default: sum = vdotq_laneq_s32(sum, w, quads, 3);
      }
      // clang-format on
    }
    Words total() const { return Words(sum); }

    int32x4_t sum;
  };
};

} // namespace
} // namespace nntrainer
