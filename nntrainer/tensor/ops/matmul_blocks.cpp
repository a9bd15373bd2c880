#include "nntrainer/tensor/ops/matmul_blocks.h"

#include <algorithm>
#include <numeric>

namespace nntrainer::ops {
namespace {

/// A multiple of the height of every tile and of the width of every vector.
constexpr size_t strip_rows = 48;
/// Up to this many rows use b too few times to repay a copy of it.
constexpr size_t few_rows = 12;
/// A matrix of up to this many elements fits the first-level cache however it lies.
constexpr size_t small_matrix = 4096;

MatrixView from(MatrixView matrix, size_t row, size_t column) {
  matrix.data += row * matrix.row_step + column * matrix.column_step;
  return matrix;
}

/// The size of the fewest equal blocks of at most `most`, which is a multiple of `unit`.
size_t even_block(size_t size, size_t most, size_t unit) {
  return size <= most ? size : round_up(divide_up(size, divide_up(size, most)), unit);
}

Panels pack_panels(const GemmKernels &gemm, MatrixView b, size_t k, size_t n, float *to) {
  const size_t row_step = std::min(gemm.panel_columns, round_up(n, gemm.lanes));
  for (size_t column = 0; column < n; column += gemm.panel_columns)
    gemm.pack(from(b, 0, column), k, std::min(gemm.panel_columns, n - column), to + column * k,
              row_step);
  return {to, row_step, row_step * k};
}

bool reads_b_in_place(const GemmKernels &gemm, const Product &p) {
  if (p.b.column_step != 1 || p.n % gemm.lanes != 0)
    return false;
  return p.m <= few_rows || p.b.row_step <= gemm.panel_columns ||
         p.k * p.b.row_step <= small_matrix;
}

/// For a product whose b is one block.
void multiply_strips(const Kernels &kernels, const Product &p, std::span<float> workspace) {
  const GemmKernels &gemm = kernels.gemm;
  float *packed_a = workspace.data(), *packed_b = packed_a + strip_rows * gemm.block_depth;
  const Panels b = reads_b_in_place(gemm, p) ? Panels{p.b.data, p.b.row_step, gemm.panel_columns}
                                             : pack_panels(gemm, p.b, p.k, p.n, packed_b);
  // Each step along a transposed a is a new cache line, and distant lines evict each other.
  const bool packs_a = p.a.row_step == 1 && p.a.column_step > 2 * strip_rows &&
                       p.k * p.a.column_step > small_matrix && p.n > gemm.panel_columns;
  for (size_t row = 0; row < p.m; row += strip_rows) {
    const size_t rows = std::min(strip_rows, p.m - row);
    MatrixView a = from(p.a, row, 0);
    if (packs_a) {
      gemm.pack({a.data, a.column_step, 1}, p.k, rows, packed_a, strip_rows);
      a = {packed_a, 1, strip_rows};
    }
    float *c = p.c + row * p.c_row_step;
    gemm.multiply({rows, p.n, p.k, a, b, c, p.c_row_step, p.alpha, p.add, p.bias,
                   p.activation == Activation::Relu});
    if (p.activation != Activation::Relu)
      activate_rows(kernels, p.activation, c, p.c_row_step, rows, p.n);
  }
}

} // namespace

size_t threads_for(const Cpu &cpu, size_t work) {
  return std::clamp<size_t>(work / least_task, 1, cpu.free_threads());
}

size_t parts_for_each(size_t blocks, size_t threads) {
  return blocks >= 4 * threads ? 1 : threads / std::gcd(threads, blocks);
}

Product Product::part(size_t row, size_t rows, size_t column, size_t columns) const {
  Product part = *this;
  part.m = rows;
  part.n = columns;
  part.a = from(a, row, 0);
  part.b = from(b, 0, column);
  part.c += row * c_row_step + column;
  if (bias)
    part.bias += column;
  return part;
}

void multiply_in_blocks(const Cpu &cpu, const Product &p) {
  const GemmKernels &gemm = cpu.kernels().gemm;
  const size_t depth = std::max<size_t>(even_block(p.k, gemm.block_depth, gemm.lanes), 1);
  const size_t panels = gemm.block_elements / (depth * gemm.panel_columns);
  const size_t columns = even_block(p.n, panels * gemm.panel_columns, gemm.panel_columns);
  for (size_t column = 0; column < p.n; column += columns)
    for (size_t done = 0; done == 0 || done < p.k; done += depth) {
      Product block = p.part(0, p.m, column, std::min(columns, p.n - column));
      block.k = std::min(depth, p.k - done);
      block.a = from(block.a, 0, done);
      block.b = from(block.b, done, 0);
      block.add = p.add || done > 0;
      if (done + depth < p.k) {
        block.bias = nullptr;
        block.activation = Activation::None;
      }
      multiply_strips(cpu.kernels(), block, cpu.workspace());
    }
}

void activate_rows(const Kernels &kernels, Activation kind, float *rows, size_t row_step,
                   size_t count, size_t length) {
  if (kind == Activation::None)
    return;
  if (row_step == length)
    return kernels.activation.forward(kind, rows, rows, count * length);
  for (float *row = rows; count-- > 0; row += row_step)
    kernels.activation.forward(kind, row, row, length);
}

} // namespace nntrainer::ops
