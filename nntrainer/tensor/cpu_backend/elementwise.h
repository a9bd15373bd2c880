#pragma once

#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// A matrix whose size is given beside it. Steps count elements, and a step of 0 repeats.
struct StridedBlock {
  float *data;
  size_t row_step, column_step;
};

enum class BinaryOp {
  First, ///< y = a, bit for bit
  Add,
  Subtract,
  Multiply,
  MultiplyAdd, ///< y += a * b
  Divide,
};

/// Decides the fate of element i of a run from a hash of `key` and `first + i * step`.
struct DropoutMask {
  float rate;
  uint64_t key;
  uint32_t first, step;
};

struct ElementwiseKernels {
  /// y = a op b; y may be either. The column step is 1 in y, and 0 or 1 in a and b.
  void (*binary)(BinaryOp op, const StridedBlock &a, const StridedBlock &b, const StridedBlock &y,
                 size_t rows, size_t columns);
  /// y[c * y_step + r] = x[r * x_step + c].
  void (*transpose)(const float *x, size_t x_step, float *y, size_t y_step, size_t rows,
                    size_t columns);
  /// y = x^exponent; y may be x.
  void (*power)(const float *x, float exponent, float *y, size_t n);
  /// y = x limited to [low, high], where NaN stays NaN; y may be x.
  void (*clamp)(const float *x, float low, float high, float *y, size_t n);
  /// y = 0 with probability `mask.rate`, and otherwise x / (1 - rate); y may be x.
  void (*dropout)(const float *x, const DropoutMask &mask, float *y, size_t n);

  /// One sum for each row of a matrix whose rows lie `step` apart.
  void (*row_sums)(const float *x, size_t step, size_t rows, size_t columns, float *sums);
  /// One sum for each column of such a matrix, which has at least one row.
  void (*column_sums)(const float *x, size_t step, size_t rows, size_t columns, float *sums);
  /// Products and short partial sums are floats.
  double (*dot)(const float *a, const float *b, size_t n);
  /// The index of the first largest value or magnitude, leaving out NaN; 0 if there is none.
  size_t (*largest_at)(const float *x, size_t n, bool magnitude);
};

} // namespace nntrainer
