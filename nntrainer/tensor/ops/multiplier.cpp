#include "nntrainer/tensor/ops/multiplier.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// With a shorter side than this, rounding the operands costs more than it saves.
constexpr size_t least_rounded_side = 16;

} // namespace

Multiplier::Multiplier(const Cpu &cpu, size_t m, size_t n, size_t k)
    : gemm{cpu.kernels().gemm}, bf16{&cpu.kernels().bf16_gemm} {
  if (!cpu.mixed_precision || !bf16->multiply || std::min({m, n, k}) < least_rounded_side)
    bf16 = nullptr;
}

void Multiplier::pack_right(MatrixView b, size_t k, size_t n, float *to, size_t to_step) const {
  (rounds() ? bf16->pair_rows : gemm.pack)(b, k, n, to, to_step);
}

MatrixView Multiplier::pack_left(MatrixView a, size_t m, size_t k, float *to) const {
  if (rounds() && a.column_step == 1) {
    bf16->pair_columns(a, m, k, to, odd_lines(words(k)));
    return {to, odd_lines(words(k)), 1};
  }
  const size_t step = round_up(m, line_floats);
  pack_right(transposed(a), k, m, to, step);
  return {to, 1, step};
}

size_t Multiplier::left_size(size_t m, size_t k) const {
  return round_up(m, line_floats) * odd_lines(words(k));
}

void Multiplier::round_in_place(float *a, size_t row_step, size_t m, size_t k) const {
  if (rounds())
    bf16->pair_columns({a, row_step, 1}, m, k, a, row_step);
}

void Multiplier::multiply(GemmBlock block) const {
  block.k = words(block.k);
  (rounds() ? bf16->multiply : gemm.multiply)(block);
}

} // namespace nntrainer::ops
