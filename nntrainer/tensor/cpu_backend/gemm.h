#pragma once

#include <cstddef>

namespace nntrainer {

/// Element (i, j) is `data[i * row_step + j * column_step]`. One of the two steps is 1.
struct MatrixView {
  const float *data;
  size_t row_step, column_step;
};

/// A matrix cut into panels of `GemmKernels::panel_columns` columns. Each row of a panel is
/// contiguous, and can be read to the end of its last vector.
struct Panels {
  const float *data;
  size_t row_step, panel_step;
};

/// c = relu(alpha * a * b + c + bias), for a of m × k and b of k × n; the last three are optional.
struct GemmBlock {
  size_t m, n, k;
  MatrixView a;
  Panels b;
  float *c;
  size_t c_row_step;
  float alpha = 1;
  bool add = false;
  const float *bias = nullptr; ///< one value for each column
  bool relu = false;
};

struct GemmKernels {
  size_t lanes;
  size_t panel_columns;
  /// The most rows and elements of a block of b, which stays in the second-level cache.
  size_t block_depth, block_elements;

  /// Copies a matrix into rows that are `to_step` apart, and zeroes the rest of each last vector.
  void (*pack)(MatrixView from, size_t rows, size_t columns, float *to, size_t to_step);
  void (*multiply)(const GemmBlock &block);
};

} // namespace nntrainer
