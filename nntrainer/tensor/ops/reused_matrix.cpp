#include "nntrainer/tensor/ops/reused_matrix.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// The other threads are still spinning from the step before, so a smaller task repays them.
constexpr size_t least_step_task = least_task / 2;

/// Panels are made before the rows of a are known, and repay their rounding over the steps.
Multiplier multiplier_for(const Cpu &cpu, size_t rows, size_t columns) {
  // At least one rounded row of a must fit the workspace.
  return {cpu, SIZE_MAX, columns, rows <= product_workspace ? rows : 0};
}

} // namespace

Shape ReusedMatrix::storage(const Cpu &cpu, size_t rows, size_t columns) {
  const GemmKernels &gemm = cpu.kernels().gemm;
  const size_t width = std::min(gemm.panel_columns, round_up(columns, gemm.lanes));
  return {divide_up(columns, width), rows, width};
}

ReusedMatrix::ReusedMatrix(Cpu &cpu, const Tensor &matrix, const Tensor &memory)
    : panels{memory.memory_as(storage(cpu, matrix.size(0), matrix.size(1)))},
      columns{matrix.size(1)} {
  const size_t rows = panels.size(1), width = panels.size(2);
  const Multiplier multiplier = multiplier_for(cpu, rows, columns);
  cpu.parallel_ranges(
      panels.size(0), least_step_task / (rows * width), [&](size_t begin, size_t end) {
        for (size_t panel = begin; panel < end; ++panel)
          multiplier.pack_right({&matrix(0, panel * width), matrix.stride(0), matrix.stride(1)},
                                rows, std::min(width, columns - panel * width), &panels(panel),
                                width);
      });
}

void ReusedMatrix::multiply(Cpu &cpu, const Tensor &a, const Tensor &c, Write write,
                            const Tensor &bias, const Tensor &upcoming) const {
  const size_t m = a.size(0), depth = panels.size(1), width = panels.size(2);
  if (a.shape() != Shape{m, depth} || c.shape() != Shape{m, columns})
    fail("matmul: {} times {}:{} does not give {}", a.shape().text(), depth, columns,
         c.shape().text());
  const Lookahead ahead = lookahead_of(upcoming);
  const Multiplier multiplier = multiplier_for(cpu, depth, columns);
  const size_t strip =
      multiplier.rounds() ? product_workspace / odd_lines(multiplier.words(depth)) : m;
  const size_t share = std::max(least_step_task / (m * depth * width),
                                divide_up(panels.size(0), cpu.free_threads()));
  cpu.parallel_ranges(panels.size(0), share, [&](size_t begin, size_t end) {
    for (size_t row = 0; row < m; row += strip) {
      const size_t rows = std::min(strip, m - row);
      MatrixView left{&a(row, 0), a.stride(0), 1};
      if (multiplier.rounds())
        left = multiplier.pack_left(left, rows, depth, cpu.workspace().data());
      // One panel at a time, so that it stays in the cache for all rows of a.
      for (size_t panel = begin, column = begin * width; panel < end; ++panel, column += width)
        multiplier.multiply({.m = rows,
                             .n = std::min(width, columns - column),
                             .k = depth,
                             .a = left,
                             .b = {&panels(panel), width, 0},
                             .c = &c(row, column),
                             .c_row_step = c.stride(0),
                             .add = write == Write::Add,
                             .bias = bias ? &bias(column) : nullptr,
                             .ahead = {portion_of(ahead, panel, panels.size(0))}});
    }
  });
}

} // namespace nntrainer::ops
