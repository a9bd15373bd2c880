#pragma once

#include "nntrainer/tensor/ops/convolution.h"

namespace nntrainer::ops::convolution {

struct Range {
  size_t begin, end;

  size_t size() const { return end - begin; }
  bool contains(size_t i) const { return i >= begin && i < end; }
};

/// Part `index` of [0, count) cut evenly into `parts`.
inline Range share_of(size_t count, size_t index, size_t parts) {
  return {count * index / parts, count * (index + 1) / parts};
}

/// Evenly spaced results along one axis that all use the same taps.
///
/// Forward, that is all results and all taps. Backward, the results fall into `stride` phases, of
/// which each meets only some taps; so no zeros are multiplied, and each result is written once.
struct Sweep {
  static size_t phases(const ConvolutionAxis &axis, bool backward);
  Sweep(const ConvolutionAxis &axis, bool backward, size_t phase);

  /// Where the i-th result lies, and the filter's index for its t-th tap.
  size_t result(size_t i) const { return first_result + i * result_step; }
  size_t tap(size_t t) const { return first_tap + t * tap_step; }
  /// What they read, which may be outside the source.
  ptrdiff_t source(size_t i, size_t t) const {
    return origin + static_cast<ptrdiff_t>(i * advance) + static_cast<ptrdiff_t>(t) * tap_advance;
  }

  Range results_inside(size_t t) const;
  Range taps_inside(size_t i) const;

  size_t results, first_result = 0, result_step = 1;
  size_t taps, first_tap = 0, tap_step = 1;
  size_t source_size, advance = 1;
  ptrdiff_t origin, tap_advance;
};

} // namespace nntrainer::ops::convolution
