#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

namespace nntrainer::ops {

constexpr size_t line_floats = buffer_alignment / sizeof(float);

/// Rows that are an odd number of cache lines apart spread over all sets of a cache.
constexpr size_t odd_lines(size_t floats) {
  return (divide_up(floats, line_floats) | 1) * line_floats;
}

inline MatrixView transposed(MatrixView matrix) {
  return {matrix.data, matrix.column_step, matrix.row_step};
}

/// The kernels of a product in one precision. Packed operands are made of words, each of which is
/// a float, or two terms of a sum that are rounded to BF16. A k counts terms in either case.
class Multiplier {
public:
  /// It rounds in mixed precision, if the CPU can and the product is large enough to gain.
  Multiplier(const Cpu &cpu, size_t m, size_t n, size_t k);

  bool rounds() const { return bf16 != nullptr; }
  size_t words(size_t terms) const { return rounds() ? divide_up(terms, 2) : terms; }
  size_t terms(size_t words) const { return rounds() ? 2 * words : words; }

  /// Packs up to one panel of b.
  void pack_right(MatrixView b, size_t k, size_t n, float *to, size_t to_step) const;

  /// Packs a into `left_size` floats. Unless this rounds, the kernel can also read a where it lies.
  MatrixView pack_left(MatrixView a, size_t m, size_t k, float *to) const;
  size_t left_size(size_t m, size_t k) const;
  /// For an a that is a copy already, and whose rows are whole vectors.
  void round_in_place(float *a, size_t row_step, size_t m, size_t k) const;

  void multiply(GemmBlock block) const;

  const GemmKernels &gemm;

private:
  const Bf16GemmKernels *bf16;
};

} // namespace nntrainer::ops
