#pragma once

#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// How windows move along one axis. Every window holds at least one real cell.
struct PoolingAxis {
  size_t in, out;
  size_t window, stride;
  size_t padding; ///< before the first cell
};

/// A batch of channels-last images, and the windows that pool them.
struct PoolingGeometry {
  PoolingAxis rows, columns;
  size_t channels;
};

/// Max pooling that notes, for each output, the row-major position of its maximum in the window.
template <class Position> struct MaxPoolingKernels {
  /// The first of equal maxima wins, and NaN wins over all. `positions` may be null.
  /// So may `signs`; a channel that has a negative number there gets its minimum.
  void (*forward)(const PoolingGeometry &, const float *x, const float *signs, float *y,
                  Position *positions, size_t first, size_t last);
  void (*backward)(const PoolingGeometry &, const Position *positions, const float *dy, float *dx,
                   size_t first, size_t last);
};

/// Pointers are to the start of the batch. A kernel writes the rows [first, last) of its result,
/// counted through all samples, so threads may share a batch in any way. Padding takes no part.
struct PoolingKernels {
  /// For windows of up to 2^8 and 2^24 cells.
  MaxPoolingKernels<uint8_t> max_small;
  MaxPoolingKernels<float> max_large;

  void (*average)(const PoolingGeometry &, const float *x, float *y, size_t first, size_t last);
  void (*average_backward)(const PoolingGeometry &, const float *dy, float *dx, size_t first,
                           size_t last);

  /// Of one sample: the pixels that equal their channel's maximum `y` share its gradient.
  void (*global_max_backward)(const float *x, const float *y, const float *dy, float *dx,
                              size_t pixels, size_t channels);
};

} // namespace nntrainer
