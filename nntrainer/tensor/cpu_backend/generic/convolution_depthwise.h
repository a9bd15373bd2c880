#pragma once

#include "nntrainer/tensor/cpu_backend/generic/convolution_cells.h"

namespace nntrainer {
namespace {

/// Several outputs share each load of the filter, and hide the latency of each other's sums.
template <Vector V, size_t Pixels>
void depthwise_pixels(const DepthwiseRun &run, size_t first, Cells<const float> filter,
                      BiasAndRelu epilogue, float *outputs) {
  for_each_vector<V>(run.channels, [&](size_t c, auto lanes) {
    V sums[Pixels];
    unrolled<Pixels>(
        [&](size_t p) { sums[p] = epilogue.bias ? V::load(epilogue.bias + c, lanes) : V{0.f}; });
    for (size_t i = 0; i < run.tap_rows; ++i)
      for (size_t j = 0; j < run.tap_columns; ++j) {
        const V weight = V::load(cell(filter, i, j) + c, lanes);
        const float *x = cell(run.window, i, j) + first * run.window_step + c;
        unrolled<Pixels>([&](size_t p) {
          sums[p] = fma(V::load(x + p * run.window_step, lanes), weight, sums[p]);
        });
      }
    unrolled<Pixels>([&](size_t p) {
      const V sum = epilogue.relu ? max(V{0.f}, sums[p]) : sums[p];
      sum.store(outputs + (first + p) * run.output_step + c, lanes);
    });
  });
}

template <Vector V>
[[gnu::flatten]] void depthwise(const DepthwiseRun &shared, Cells<const float> filter,
                                BiasAndRelu epilogue, float *outputs) {
  const DepthwiseRun run = shared; // vector stores may alias anything but a local
  size_t pixel = 0;
  for (; pixel + 4 <= run.pixels; pixel += 4)
    depthwise_pixels<V, 4>(run, pixel, filter, epilogue, outputs);
  for (; pixel < run.pixels; ++pixel)
    depthwise_pixels<V, 1>(run, pixel, filter, epilogue, outputs);
}

/// Several taps of row `i`, from column `j`, share each load of the outputs' gradients.
template <Vector V, size_t Taps>
void depthwise_taps(const DepthwiseRun &run, size_t i, size_t j, const float *dy, Cells<float> dw) {
  for_each_vector<V>(run.channels, [&](size_t c, auto lanes) {
    V sums[Taps];
    unrolled<Taps>([&](size_t t) { sums[t] = V::load(cell(dw, i, j + t) + c, lanes); });
    for (size_t p = 0; p < run.pixels; ++p) {
      const V gradient = V::load(dy + p * run.output_step + c, lanes);
      unrolled<Taps>([&](size_t t) {
        const float *x = cell(run.window, i, j + t) + p * run.window_step + c;
        sums[t] = fma(V::load(x, lanes), gradient, sums[t]);
      });
    }
    unrolled<Taps>([&](size_t t) { sums[t].store(cell(dw, i, j + t) + c, lanes); });
  });
}

template <Vector V>
[[gnu::flatten]] void depthwise_gradient(const DepthwiseRun &shared, const float *dy,
                                         Cells<float> dw) {
  const DepthwiseRun run = shared;
  for (size_t i = 0; i < run.tap_rows; ++i) {
    size_t j = 0;
    for (; j + 3 <= run.tap_columns; j += 3)
      depthwise_taps<V, 3>(run, i, j, dy, dw);
    for (; j < run.tap_columns; ++j)
      depthwise_taps<V, 1>(run, i, j, dy, dw);
  }
}

} // namespace
} // namespace nntrainer
