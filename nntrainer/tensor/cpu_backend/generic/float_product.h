#pragma once

#include "nntrainer/tensor/cpu_backend/generic/panel_tile.h"

// A panel of a float type is its rows transposed. `Format` is `Fp32`, `Fp16` or `Bf16`.
namespace nntrainer {
namespace {

template <class Format>
constexpr size_t column_bytes = panel_rows * sizeof(typename Format::Element);

template <class Format> auto load_column(const std::byte *panel, size_t column, size_t row) {
  return Format::load(panel + column * column_bytes<Format> +
                      row * sizeof(typename Format::Element));
}

template <class Format, size_t rows, size_t vectors>
[[gnu::flatten]] void multiply_float_rows(const PanelProduct &p, size_t first, size_t last) {
  using V = typename Format::V;
  finish_tiles<V, rows>(p, first, last, [&](size_t top, float *sums) {
    for (size_t row = 0; row < panel_rows; row += vectors * V::width) {
      PanelTile<V, rows, vectors> tile;
      tile.clear();
      for (size_t c = 0; c < p.k; ++c) {
        if constexpr (rows == 1)
          prefetch_after<column_bytes<Format>>(p.panel + c * column_bytes<Format>);
        tile.each([&](size_t i, size_t v) {
          const V x{reinterpret_cast<const float *>(p.input + (top + i) * p.input_step)[c]};
          tile.at[i][v] =
              fma(load_column<Format>(p.panel, c, row + v * V::width), x, tile.at[i][v]);
        });
      }
      tile.store(sums + row);
    }
  });
}

template <class Format> void multiply_floats(const PanelProduct &p) {
  using V = typename Format::V;
  constexpr size_t rows = V::registers == 32 ? 8 : 6;
  const size_t tiled = p.m - p.m % rows;
  multiply_float_rows<Format, rows, 2>(p, 0, tiled);
  multiply_float_rows<Format, 1, single_row_vectors<V>>(p, tiled, p.m);
}

template <class Format>
void expand_floats(const std::byte *panel, size_t first, size_t count, float *y, size_t y_step) {
  for (size_t c = 0; c < count; ++c)
    for (size_t row = 0; row < panel_rows; row += Format::V::width)
      load_column<Format>(panel, first + c, row).store(y + c * y_step + row);
}

template <class Format> consteval PanelKernels float_panels() {
  return {.fields = {{sizeof(typename Format::Element), 1}},
          .multiply = multiply_floats<Format>,
          .expand = expand_floats<Format>};
}

} // namespace
} // namespace nntrainer
