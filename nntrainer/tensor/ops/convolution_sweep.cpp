#include "nntrainer/tensor/ops/convolution_sweep.h"

#include <algorithm>
#include <numeric>

namespace nntrainer::ops::convolution {
namespace {

ptrdiff_t with_sign(size_t n) { return static_cast<ptrdiff_t>(n); }

/// The i below `count` for which start + i * step is in [0, size).
Range inside(ptrdiff_t start, ptrdiff_t step, size_t count, size_t size) {
  if (step < 0)
    return inside(with_sign(size) - 1 - start, -step, count, size);
  const auto steps_to = [&](ptrdiff_t place) {
    return place <= start ? 0 : std::min<size_t>(count, (place - start + step - 1) / step);
  };
  return {steps_to(0), steps_to(with_sign(size))};
}

} // namespace

size_t Sweep::phases(const ConvolutionAxis &axis, bool backward) {
  return backward ? std::min(axis.stride, axis.input) : 1;
}

Sweep::Sweep(const ConvolutionAxis &axis, bool backward, size_t phase) {
  if (!backward) {
    results = axis.output;
    taps = axis.taps;
    source_size = axis.input;
    advance = axis.stride;
    origin = -with_sign(axis.padding);
    tap_advance = with_sign(axis.dilation);
    return;
  }
  results = divide_up(axis.input - phase, axis.stride);
  first_result = phase;
  result_step = axis.stride;
  source_size = axis.output;

  // Tap t reaches this phase from output (phase + padding - t * dilation) / stride, if that is
  // whole.
  const auto reach = [&](size_t t) {
    return with_sign(phase + axis.padding) - with_sign(t * axis.dilation);
  };
  while (first_tap < axis.taps && reach(first_tap) % with_sign(axis.stride) != 0)
    ++first_tap;
  const size_t common = std::gcd(axis.stride, axis.dilation);
  tap_step = axis.stride / common;
  taps = divide_up(axis.taps - first_tap, tap_step);
  origin = reach(first_tap) / with_sign(axis.stride);
  tap_advance = -with_sign(axis.dilation / common);
}

Range Sweep::results_inside(size_t t) const {
  return inside(source(0, t), with_sign(advance), results, source_size);
}

Range Sweep::taps_inside(size_t i) const {
  return inside(source(i, 0), tap_advance, taps, source_size);
}

} // namespace nntrainer::ops::convolution
