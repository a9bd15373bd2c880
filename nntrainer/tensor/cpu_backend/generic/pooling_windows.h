#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"

// The walks over windows that all kinds of pooling share.
namespace nntrainer {
namespace {

struct CellRange {
  size_t first, last;

  size_t count() const { return last - first; }
};

/// The real cells of window `out`.
inline CellRange cells_of(const PoolingAxis &axis, size_t out) {
  const size_t start = out * axis.stride, end = start + axis.window - axis.padding;
  return {start > axis.padding ? start - axis.padding : 0, end < axis.in ? end : axis.in};
}

/// The windows that hold cell `in`. There may be none.
inline CellRange windows_over(const PoolingAxis &axis, size_t in) {
  const size_t padded = in + axis.padding, end = padded / axis.stride + 1;
  return {padded < axis.window ? 0 : (padded - axis.window) / axis.stride + 1,
          end < axis.out ? end : axis.out};
}

/// Where cell `in` lies within window `out`.
inline size_t offset_in_window(const PoolingAxis &axis, size_t out, size_t in) {
  return in + axis.padding - out * axis.stride;
}

/// Whether whole windows lie side by side from the first cell on.
inline bool is_tiled(const PoolingAxis &axis) {
  return axis.stride == axis.window && axis.padding == 0 && axis.out * axis.window <= axis.in;
}

/// By way of a signed integer, which converts in one instruction.
inline float to_float(size_t count) { return static_cast<float>(static_cast<int64_t>(count)); }

/// The real cells of one window, for one vector of channels.
struct PoolingWindow {
  const float *corner;
  size_t rows, columns;
  size_t row_step, column_step;
  size_t corner_position, positions_per_row;
  size_t channel;

  /// Calls `visit(cell, position)` in row-major order.
  template <class Visit> void for_each_cell(const Visit &visit) const {
#pragma GCC unroll 2
    for (size_t i = 0; i < rows; ++i)
#pragma GCC unroll 2
      for (size_t j = 0; j < columns; ++j)
        visit(corner + i * row_step + j * column_step,
              to_float(corner_position + i * positions_per_row + j));
  }
};

/// Calls `pool(window, offset, lanes)` for each vector of the output rows [first, last).
template <Vector V, class Pool>
[[gnu::flatten]] void pool_windows(const PoolingGeometry g, const float *x, size_t first,
                                   size_t last, const Pool pool) {
  const size_t row_step = g.columns.in * g.channels;
  const bool two_by_two =
      is_tiled(g.rows) && is_tiled(g.columns) && g.rows.window == 2 && g.columns.window == 2;

  for (size_t row = first; row < last; ++row) {
    const size_t sample = row / g.rows.out, i = row % g.rows.out;
    const CellRange rows = cells_of(g.rows, i);
    const float *top = x + (sample * g.rows.in + rows.first) * row_step;
    const auto pool_pixel = [&](size_t j, size_t left, size_t height, size_t width,
                                size_t corner_position, size_t positions_per_row) {
      for_each_vector<V>(
          g.channels, [&](size_t c, auto lanes) __attribute__((always_inline)) {
            pool(PoolingWindow{top + left * g.channels + c, height, width, row_step, g.channels,
                               corner_position, positions_per_row, c},
                 (row * g.columns.out + j) * g.channels + c, lanes);
          });
    };

    if (two_by_two) {
      // The commonest window by far; with constant sizes its loops disappear.
      for (size_t j = 0; j < g.columns.out; ++j)
        pool_pixel(j, 2 * j, 2, 2, 0, 2);
      continue;
    }
    const size_t top_position = offset_in_window(g.rows, i, rows.first) * g.columns.window;
    for (size_t j = 0; j < g.columns.out; ++j) {
      const CellRange columns = cells_of(g.columns, j);
      pool_pixel(j, columns.first, rows.count(), columns.count(),
                 top_position + offset_in_window(g.columns, j, columns.first), g.columns.window);
    }
  }
}

/// Writes the input rows [first, last) of a gradient, each cell once: it collects from the windows
/// that hold it, so nothing is cleared first and no two threads meet. `window(i, j, offset, lanes)`
/// gives a function from a position in that window to the gradient which the position receives.
template <Vector V, class Window>
[[gnu::flatten]] void collect_from_windows(const PoolingGeometry g, float *dx, size_t first,
                                           size_t last, const Window window) {
  for (size_t row = first; row < last; ++row) {
    const size_t sample = row / g.rows.in, in_row = row % g.rows.in;
    const CellRange rows = windows_over(g.rows, in_row);
    float *line = dx + row * g.columns.in * g.channels;
    const auto shares_of = [&](size_t i, size_t j, size_t c, auto lanes) {
      return window(i, j, ((sample * g.rows.out + i) * g.columns.out + j) * g.channels + c, lanes);
    };
    const auto left_position = [&](size_t i) {
      return offset_in_window(g.rows, i, in_row) * g.columns.window;
    };

    size_t column = 0;
    if (is_tiled(g.columns) && rows.first + 1 == rows.last) {
      // Each cell has one window, which is read once for all its cells in this row.
      const V left{to_float(left_position(rows.first))};
      for (size_t j = 0; j < g.columns.out; ++j, column += g.columns.window)
        for_each_vector<V>(
            g.channels, [&](size_t c, auto lanes) __attribute__((always_inline)) {
              const auto share = shares_of(rows.first, j, c, lanes);
              V position = left;
              for (size_t k = 0; k < g.columns.window; ++k, position = position + V{1.f})
                share(position).store(line + (column + k) * g.channels + c, lanes);
            });
    }
    for (; column < g.columns.in; ++column) {
      const CellRange columns = windows_over(g.columns, column);
      for_each_vector<V>(
          g.channels, [&](size_t c, auto lanes) __attribute__((always_inline)) {
            V sum{0.f};
            for (size_t i = rows.first; i < rows.last; ++i)
              for (size_t j = columns.first; j < columns.last; ++j) {
                const size_t position = left_position(i) + offset_in_window(g.columns, j, column);
                sum = sum + shares_of(i, j, c, lanes)(V{to_float(position)});
              }
            sum.store(line + column * g.channels + c, lanes);
          });
    }
  }
}

} // namespace
} // namespace nntrainer
