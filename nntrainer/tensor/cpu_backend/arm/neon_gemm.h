#pragma once

#include "nntrainer/tensor/cpu_backend/arm/neon_vector.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"
#include "nntrainer/tensor/cpu_backend/generic/lanes.h"

namespace nntrainer {
namespace {

template <> struct GemmTraits<Neon> {
  /// Up to 24 sums, which leaves registers for a row of b and for elements of a.
  static constexpr size_t tile_rows[] = {8, 8, 8, 6};
  static constexpr size_t block_depth = 256;
  /// Small cores have little second-level cache, and may share it.
  static constexpr size_t block_elements = 32 * 1024;

  static void transpose(Neon (&rows)[4]) { transpose_lanes(rows); }
};

} // namespace
} // namespace nntrainer
