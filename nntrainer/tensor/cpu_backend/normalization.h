#pragma once

#include <cstddef>

namespace nntrainer {

/// What a row is divided by.
enum class RowScale {
  Deviation,      ///< sqrt(variance + epsilon), after the mean is subtracted
  RootMeanSquare, ///< sqrt(mean(x²) + epsilon)
  Length,         ///< max(‖x‖, epsilon)
};

struct RowNorm {
  RowScale scale;
  float epsilon;
  const float *gamma, *beta; ///< one for each element; either may be null
};

/// Sums about a centre that lies so close to the mean that a variance from them does not cancel.
struct ColumnMoments {
  float *centre;
  float *sum, *sum_of_squares; ///< of x - centre
};

/// y = (x - mean) * scale + shift, with a value of each for every column.
struct ColumnAffine {
  const float *mean, *scale, *shift;
};

/// The `column` kernels take a contiguous matrix with at least one row.
struct NormalizationKernels {
  /// y = gamma * normalised x + beta; y may be x.
  void (*row)(const RowNorm &norm, const float *x, float *y, size_t n);
  /// Writes dx, which may be dy, and adds to `d_gamma` and `d_beta`. Any of the three may be null.
  void (*row_backward)(const RowNorm &norm, const float *x, const float *dy, float *dx,
                       float *d_gamma, float *d_beta, size_t n);

  void (*column_moments)(const float *x, size_t rows, size_t columns, const ColumnMoments &moments);
  /// y = affine(x), or its ReLU; y may be x.
  void (*column_affine)(const float *x, size_t rows, size_t columns, const ColumnAffine &affine,
                        bool relu, float *y);
  /// The two below take what `column_affine` was given, and first undo its ReLU on dy.
  /// For each column, the sums of dy and of dy * (x - mean).
  void (*column_gradient_sums)(const float *x, const float *dy, size_t rows, size_t columns,
                               const ColumnAffine &affine, bool relu, float *sum,
                               float *weighted_sum);
  /// dx = scale * dy + slope * (x - mean) + offset; dx may be dy.
  void (*column_gradient)(const float *x, const float *dy, size_t rows, size_t columns,
                          const ColumnAffine &affine, bool relu, const float *slope,
                          const float *offset, float *dx);
};

} // namespace nntrainer
