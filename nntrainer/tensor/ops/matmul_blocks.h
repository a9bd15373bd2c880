#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

namespace nntrainer::ops {

constexpr size_t line_floats = buffer_alignment / sizeof(float);

/// Rows that are an odd number of cache lines apart spread over all sets of a cache.
constexpr size_t odd_lines(size_t floats) {
  return (divide_up(floats, line_floats) | 1) * line_floats;
}

/// A product packs into the first half of a thread's workspace, and leaves the rest to its caller.
constexpr size_t product_workspace = Cpu::workspace_bytes / sizeof(float) / 2;
constexpr size_t spare_workspace = product_workspace;
inline float *spare_of(const Cpu &cpu) { return cpu.workspace().data() + product_workspace; }

/// Fewer multiply-adds than this take less time than handing them to another thread.
constexpr size_t least_task = size_t{1} << 17;

/// The threads that so many multiply-adds can keep busy.
size_t threads_for(const Cpu &cpu, size_t work);

/// Into how many parts to cut each of some equal blocks of work, so that no thread idles for long.
size_t parts_for_each(size_t blocks, size_t threads);

inline MatrixView transposed(MatrixView matrix) {
  return {matrix.data, matrix.column_step, matrix.row_step};
}

/// c = activation(alpha * a * b + c + bias), on plain matrices of any size.
struct Product {
  size_t m, n, k;
  MatrixView a, b;
  float *c;
  size_t c_row_step;
  float alpha = 1;
  bool add = false;
  const float *bias = nullptr;
  Activation activation = Activation::None;

  /// The product that gives only these rows and columns of c.
  Product part(size_t row, size_t rows, size_t column, size_t columns) const;
};

/// Runs on the calling thread, in blocks that fit its caches.
void multiply_in_blocks(const Cpu &cpu, const Product &product);

/// Applies an element-wise function to a matrix, in place.
void activate_rows(const Kernels &kernels, Activation kind, float *rows, size_t row_step,
                   size_t count, size_t length);

} // namespace nntrainer::ops
