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

/// Runs of floats that will be needed soon. A product fetches them to the second-level cache a few
/// at a time, so that the wait for memory hides behind its multiplications.
struct Lookahead {
  const float *data = nullptr;
  size_t runs = 0, length = 0, step = 0;
};

/// c = relu((alpha * a * b + c) * scale + bias), for a of m × k and b of k × n. All but the product
/// is optional.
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
  const float *scale = nullptr;     ///< one value for each column
  float ceiling = __builtin_inff(); ///< of the ReLU

  /// Optional, for a b of one whole panel that is read where it lies: room for a packed copy of it,
  /// and a place from which k rows of the same layout should be fetched for the next block.
  float *b_copy = nullptr;
  const float *next_b = nullptr;

  Lookahead ahead[2]{};
};

struct GemmKernels {
  size_t lanes;
  size_t panel_columns;
  /// The most rows of a block of b, and the elements that fit the smallest second-level cache.
  size_t block_depth, block_elements;

  /// Copies a matrix into rows that are `to_step` apart, and zeroes the rest of each last vector.
  void (*pack)(MatrixView from, size_t rows, size_t columns, float *to, size_t to_step);
  void (*multiply)(const GemmBlock &block);
};

/// Products of operands that are rounded to BF16, summed in FP32. Two neighbouring terms of a sum
/// share the room of one float, and an odd last one is paired with zero. Both roundings may work in
/// place on a matrix with contiguous rows.
struct Bf16GemmKernels {
  /// As GemmKernels::pack, with each two rows joined.
  void (*pair_rows)(MatrixView from, size_t rows, size_t columns, float *to, size_t to_step);
  /// Joins each two columns, which are contiguous. It writes whole vectors.
  void (*pair_columns)(MatrixView from, size_t rows, size_t columns, float *to, size_t to_step);
  /// k counts pairs.
  void (*multiply)(const GemmBlock &block);
};

} // namespace nntrainer
