#include "nntrainer/tensor/ops/reused_matrix.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// Fewer multiply-adds than this take less time than handing them to another thread.
constexpr size_t least_task = size_t{1} << 16;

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
  cpu.parallel_ranges(panels.size(0), least_task / (rows * width), [&](size_t begin, size_t end) {
    for (size_t panel = begin; panel < end; ++panel)
      cpu.kernels().gemm.pack({&matrix(0, panel * width), matrix.stride(0), matrix.stride(1)}, rows,
                              std::min(width, columns - panel * width), &panels(panel), width);
  });
}

void ReusedMatrix::multiply(Cpu &cpu, const Tensor &a, const Tensor &c, Write write,
                            const Tensor &bias) const {
  const size_t m = a.size(0), depth = panels.size(1), width = panels.size(2);
  if (a.shape() != Shape{m, depth} || c.shape() != Shape{m, columns})
    fail("matmul: {} times {}:{} does not give {}", a.shape().text(), depth, columns,
         c.shape().text());
  cpu.parallel_ranges(
      panels.size(0), least_task / (m * depth * width), [&](size_t begin, size_t end) {
        // One panel at a time, so that it stays in the cache for all rows of a.
        for (size_t panel = begin, column = begin * width; panel < end; ++panel, column += width)
          cpu.kernels().gemm.multiply({.m = m,
                                       .n = std::min(width, columns - column),
                                       .k = depth,
                                       .a = {a.data(), a.stride(0), 1},
                                       .b = {&panels(panel), width, 0},
                                       .c = &c(0, column),
                                       .c_row_step = c.stride(0),
                                       .add = write == Write::Add,
                                       .bias = bias ? &bias(column) : nullptr});
      });
}

} // namespace nntrainer::ops
