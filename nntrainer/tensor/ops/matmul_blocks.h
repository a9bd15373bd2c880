#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/ops/multiplier.h"
#include "nntrainer/tensor/tensor.h"

#include <limits>

namespace nntrainer::ops {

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

/// The memory of a matrix, in the order in which it lies.
inline Lookahead lookahead_of(MatrixView matrix, size_t rows, size_t columns) {
  return matrix.column_step == 1 ? Lookahead{matrix.data, rows, columns, matrix.row_step}
                                 : Lookahead{matrix.data, columns, rows, matrix.column_step};
}

/// Of a matrix with contiguous rows, which may be empty.
inline Lookahead lookahead_of(const Tensor &matrix) {
  return matrix ? Lookahead{matrix.data(), matrix.size(0), matrix.size(1), matrix.stride(0)}
                : Lookahead{};
}

/// One of `parts` equal portions.
inline Lookahead portion_of(const Lookahead &all, size_t index, size_t parts) {
  const size_t first = all.runs * index / parts, end = all.runs * (index + 1) / parts;
  return {all.data + first * all.step, end - first, all.length, all.step};
}

/// Kernels apply these in registers.
inline bool is_relu(Activation kind) {
  return kind == Activation::Relu || kind == Activation::Relu6;
}
inline float ceiling_of(Activation kind) {
  return kind == Activation::Relu6 ? 6 : std::numeric_limits<float>::infinity();
}

/// c = activation((alpha * a * b + c) * scale + bias), on plain matrices of any size.
struct Product {
  size_t m, n, k;
  MatrixView a, b;
  float *c;
  size_t c_row_step;
  float alpha = 1;
  bool add = false;
  const float *bias = nullptr;
  Activation activation = Activation::None;
  const float *scale = nullptr;
  /// What the caller needs next.
  Lookahead upcoming[2]{};

  /// For a part of a sum that is not its last.
  void drop_epilogue() {
    bias = scale = nullptr;
    activation = Activation::None;
  }

  /// The product that gives only these rows and columns of c.
  Product part(size_t row, size_t rows, size_t column, size_t columns) const;
};

/// Runs on the calling thread, in blocks that fit its caches.
void multiply_in_blocks(const Cpu &cpu, const Product &product);

/// Applies an element-wise function to a matrix, in place.
void activate_rows(const Kernels &kernels, Activation kind, float *rows, size_t row_step,
                   size_t count, size_t length);

} // namespace nntrainer::ops
