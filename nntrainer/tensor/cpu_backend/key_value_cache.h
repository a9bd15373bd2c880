#pragma once

#include "nntrainer/tensor/cpu_backend/language.h"

#include <cstdint>

namespace nntrainer {

/// A head's keys and values are rows of halves, padded with zeros to a multiple of this.
constexpr size_t cache_row_multiple = 16;

/// Consecutive positions of one head.
struct CachedRows {
  const uint16_t *keys, *values;
  size_t count, width;
};

struct CacheKernels {
  /// Narrows to FP16, where values beyond its range become the largest finite ones.
  void (*store)(const float *x, uint16_t *y, size_t n);
  /// Continues the softmax of the `heads` queries of one token that share these rows. Each has a
  /// row of `rows.width` in `queries` and in the context.
  void (*attend)(const float *queries, size_t heads, CachedRows rows, RunningSoftmax softmax);
};

} // namespace nntrainer
