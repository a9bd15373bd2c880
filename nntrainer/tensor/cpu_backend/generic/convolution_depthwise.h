#pragma once

#include "nntrainer/tensor/cpu_backend/generic/convolution_cells.h"
#include "nntrainer/tensor/cpu_backend/generic/lanes.h"

// Both kernels take a few pixels at a time through all channels, and so read memory in order.
// `Columns` is the number of taps in a row of the window, or 0 if only the run knows it.
namespace nntrainer {
namespace {

/// Calls `body(j)` for each tap of a row.
template <size_t Columns, class Body> void for_each_tap(const DepthwiseRun &run, const Body &body) {
  if constexpr (Columns > 0)
    unrolled<Columns>(body);
  else
    for (size_t j = 0; j < run.tap_columns; ++j)
      body(j);
}

/// The row of the window that the results above have not read.
inline const float *newest_row(const DepthwiseRun &run) {
  return cell(run.window, run.window.row_step > 0 && run.tap_rows > 0 ? run.tap_rows - 1 : 0, 0);
}

/// Fetches what follows the part of that row which one pixel is the first to read.
template <Vector V> void fetch_window(const DepthwiseRun &run, const float *x) {
  fetch_ahead<V>(x);
  if (run.window_step > run.channels) {
    fetch_ahead<V>(x + run.channels);
    fetch_ahead<V>(x - run.window.row_step);
    fetch_ahead<V>(x - run.window.row_step + run.channels);
  }
}

/// Several outputs share each load of the filter, and hide the latency of each other's sums.
template <Vector V, size_t Pixels, size_t Columns>
void depthwise_pixels(const DepthwiseRun &run, size_t first, Cells<const float> filter,
                      BiasAndRelu epilogue, float *outputs) {
  const float *newest = newest_row(run) + first * run.window_step;
  for_each_vector<V>(run.channels, [&](size_t c, auto lanes) {
    V sums[Pixels];
    unrolled<Pixels>([&](size_t p) {
      fetch_window<V>(run, newest + p * run.window_step + c);
      sums[p] = V{0.f};
    });
    for (size_t i = 0; i < run.tap_rows; ++i)
      for_each_tap<Columns>(run, [&](size_t j) {
        const V weight = V::load(cell(filter, i, j) + c, lanes);
        const float *x = cell(run.window, i, j) + first * run.window_step + c;
        unrolled<Pixels>([&](size_t p) {
          sums[p] = fma(V::load(x + p * run.window_step, lanes), weight, sums[p]);
        });
      });
    const EpilogueLanes<V> finish{epilogue, c, lanes};
    unrolled<Pixels>([&](size_t p) {
      float *to = outputs + (first + p) * run.output_step + c;
      fetch_ahead<V>(to);
      finish(sums[p]).store(to, lanes);
    });
  });
}

template <Vector V, size_t Columns>
[[gnu::flatten]] void depthwise_run(const DepthwiseRun &shared, Cells<const float> filter,
                                    BiasAndRelu epilogue, float *outputs) {
  const DepthwiseRun run = shared; // vector stores may alias anything but a local
  size_t pixel = 0;
  for (; pixel + 4 <= run.pixels; pixel += 4)
    depthwise_pixels<V, 4, Columns>(run, pixel, filter, epilogue, outputs);
  for (; pixel < run.pixels; ++pixel)
    depthwise_pixels<V, 1, Columns>(run, pixel, filter, epilogue, outputs);
}

template <Vector V>
void depthwise(const DepthwiseRun &run, Cells<const float> filter, BiasAndRelu epilogue,
               float *outputs) {
  static constexpr decltype(&depthwise<V>) by_columns[] = {
      depthwise_run<V, 0>, depthwise_run<V, 1>, depthwise_run<V, 2>, depthwise_run<V, 3>};
  by_columns[run.tap_columns <= 3 ? run.tap_columns : 0](run, filter, epilogue, outputs);
}

/// Several outputs share each load and store of the filter's gradient.
template <Vector V, size_t Pixels, size_t Columns>
void depthwise_gradient_pixels(const DepthwiseRun &run, size_t first, const float *dy,
                               Cells<float> dw) {
  const float *newest = newest_row(run) + first * run.window_step;
  for_each_vector<V>(run.channels, [&](size_t c, auto lanes) {
    V gradients[Pixels];
    unrolled<Pixels>([&](size_t p) {
      const float *from = dy + (first + p) * run.output_step + c;
      fetch_ahead<V>(from);
      fetch_window<V>(run, newest + p * run.window_step + c);
      gradients[p] = V::load(from, lanes);
    });
    for (size_t i = 0; i < run.tap_rows; ++i)
      for_each_tap<Columns>(run, [&](size_t j) {
        const float *x = cell(run.window, i, j) + first * run.window_step + c;
        V sum = V::load(cell(dw, i, j) + c, lanes);
        unrolled<Pixels>([&](size_t p) {
          sum = fma(V::load(x + p * run.window_step, lanes), gradients[p], sum);
        });
        sum.store(cell(dw, i, j) + c, lanes);
      });
  });
}

template <Vector V, size_t Columns>
[[gnu::flatten]] void depthwise_gradient_run(const DepthwiseRun &shared, const float *dy,
                                             Cells<float> dw) {
  const DepthwiseRun run = shared;
  size_t pixel = 0;
  for (; pixel + 4 <= run.pixels; pixel += 4)
    depthwise_gradient_pixels<V, 4, Columns>(run, pixel, dy, dw);
  for (; pixel < run.pixels; ++pixel)
    depthwise_gradient_pixels<V, 1, Columns>(run, pixel, dy, dw);
}

template <Vector V>
void depthwise_gradient(const DepthwiseRun &run, const float *dy, Cells<float> dw) {
  (run.tap_columns == 3 ? depthwise_gradient_run<V, 3> : depthwise_gradient_run<V, 0>)(run, dy, dw);
}

} // namespace
} // namespace nntrainer
