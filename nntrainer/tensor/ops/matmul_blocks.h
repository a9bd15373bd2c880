#pragma once

#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <span>

namespace nntrainer::ops {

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

/// Runs on the calling thread, in blocks that fit its caches, which it packs into `workspace`.
void multiply_in_blocks(const Kernels &kernels, const Product &product, std::span<float> workspace);

/// Applies an element-wise function to a matrix, unless the register tiles have done so.
void activate_rows(const Kernels &kernels, Activation kind, float *rows, size_t row_step,
                   size_t count, size_t length);

} // namespace nntrainer::ops
