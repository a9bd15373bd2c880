#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

namespace nntrainer {
namespace {

/// What the matrix product needs from an instruction set. Each one specialises it with:
///
/// - `tile_rows`: element i is the height of a register tile that is i + 1 vectors wide;
/// - `block_depth` and `block_elements`, as in GemmKernels;
/// - `transpose(V (&rows)[V::width])`, which transposes a square of floats in registers.
template <class V> struct GemmTraits;

/// Calls `body(i)` for each i below N, unrolled, so that arrays indexed by i stay in registers.
template <size_t N, class Body> [[gnu::always_inline]] inline void unrolled(const Body &body) {
#pragma GCC unroll 64
  for (size_t i = 0; i < N; ++i)
    body(i);
}

constexpr size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

} // namespace
} // namespace nntrainer
