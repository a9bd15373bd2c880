#pragma once

#include "nntrainer/tensor/cpu_backend/generic/convolution_cells.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_fetcher.h"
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
/// `add_row(sums, i, c, lanes)` adds row i of their windows.
template <Vector V, size_t Pixels, class AddRow>
void depthwise_outputs(const DepthwiseRun &run, size_t first, BiasAndRelu epilogue, float *outputs,
                       const AddRow &add_row) {
  const float *newest = newest_row(run) + first * run.window_step;
  for_each_vector<V>(run.channels, [&](size_t c, auto lanes) {
    const bool starts_line = c % floats_per_line == 0;
    if (starts_line)
      unrolled<Pixels>([&](size_t p) {
        fetch_window<V>(run, newest + p * run.window_step + c);
        fetch_ahead<V>(outputs + (first + p) * run.output_step + c);
      });
    V sums[Pixels];
    unrolled<Pixels>([&](size_t p) { sums[p] = V{0.f}; });
    for (size_t i = 0; i < run.tap_rows; ++i)
      add_row(sums, i, c, lanes);
    const EpilogueLanes<V> finish{epilogue, c, lanes};
    float *to = outputs + first * run.output_step + c;
    unrolled<Pixels>([&](size_t p) {
      finish(sums[p]).store(to, lanes);
      to = opaque(to + run.output_step);
    });
  });
}

template <Vector V, size_t Pixels, size_t Columns>
void depthwise_pixels(const DepthwiseRun &run, size_t first, Cells<const float> filter,
                      BiasAndRelu epilogue, float *outputs) {
  depthwise_outputs<V, Pixels>(
      run, first, epilogue, outputs, [&](V *sums, size_t i, size_t c, auto lanes) {
        for_each_tap<Columns>(run, [&](size_t j) {
          const V weight = V::load(cell(filter, i, j) + c, lanes);
          const float *x = cell(run.window, i, j) + first * run.window_step + c;
          unrolled<Pixels>([&](size_t p) {
            sums[p] = fma(V::load(x + p * run.window_step, lanes), weight, sums[p]);
          });
        });
      });
}

/// Windows of three columns that start `Stride` columns apart overlap, so they also share the loads
/// of the image.
template <Vector V, size_t Pixels, size_t Stride>
[[gnu::flatten]] void overlapping_pixels(const DepthwiseRun &shared, size_t first,
                                         Cells<const float> filter, BiasAndRelu epilogue,
                                         float *outputs) {
  const DepthwiseRun run = shared;
  depthwise_outputs<V, Pixels>(
      run, first, epilogue, outputs, [&](V *sums, size_t i, size_t c, auto lanes) {
        V weights[3];
        unrolled<3>([&](size_t j) { weights[j] = V::load(cell(filter, i, j) + c, lanes); });
        const float *x = cell(run.window, i, 0) + first * run.window_step + c;
        unrolled<(Pixels - 1) * Stride + 3>([&](size_t column) {
          const V value = V::load(x, lanes);
          x = opaque(x + run.window.column_step);
          unrolled<3>([&](size_t j) {
            if (const size_t p = (column - j) / Stride;
                column >= j && (column - j) % Stride == 0 && p < Pixels)
              sums[p] = fma(value, weights[j], sums[p]);
          });
        });
      });
}

template <Vector V, size_t Stride>
void overlapping_run(const DepthwiseRun &run, Cells<const float> filter, BiasAndRelu epilogue,
                     float *outputs) {
  static constexpr decltype(&overlapping_pixels<V, 1, Stride>) by_pixels[] = {
      overlapping_pixels<V, 1, Stride>, overlapping_pixels<V, 2, Stride>,
      overlapping_pixels<V, 3, Stride>, overlapping_pixels<V, 4, Stride>,
      overlapping_pixels<V, 5, Stride>, overlapping_pixels<V, 6, Stride>,
      overlapping_pixels<V, 7, Stride>};
  constexpr size_t most = sizeof by_pixels / sizeof by_pixels[0];
  for (size_t first = 0; first < run.pixels; first += most)
    by_pixels[smaller(run.pixels - first, most) - 1](run, first, filter, epilogue, outputs);
}

/// The same three columns, from the last to the first.
inline void mirror(Cells<const float> &cells) {
  cells.origin += 2 * cells.column_step;
  cells.column_step = -cells.column_step;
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
void depthwise(const DepthwiseRun &given, Cells<const float> filter, BiasAndRelu epilogue,
               float *outputs) {
  DepthwiseRun run = given;
  if (run.tap_columns == 3) {
    if (run.window.column_step < 0) {
      mirror(run.window);
      mirror(filter);
    }
    const auto column = static_cast<size_t>(run.window.column_step);
    if (run.window_step == column)
      return overlapping_run<V, 1>(run, filter, epilogue, outputs);
    if (run.window_step == 2 * column)
      return overlapping_run<V, 2>(run, filter, epilogue, outputs);
  }
  static constexpr decltype(&depthwise<V>) by_columns[] = {depthwise_run<V, 0>, depthwise_run<V, 1>,
                                                           depthwise_run<V, 2>};
  by_columns[run.tap_columns <= 2 ? run.tap_columns : 0](run, filter, epilogue, outputs);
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
