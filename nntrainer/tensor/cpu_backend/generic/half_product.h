#pragma once

#include "nntrainer/tensor/cpu_backend/generic/panel_tile.h"

// A panel of a 16-bit type is its rows transposed. `Half` is `Fp16` or `Bf16`.
namespace nntrainer {
namespace {

constexpr size_t half_column_bytes = panel_rows * sizeof(uint16_t);

template <class Half> auto load_column(const std::byte *panel, size_t column, size_t row) {
  return Half::load(panel + column * half_column_bytes + row * sizeof(uint16_t));
}

template <class Half, size_t rows, size_t vectors>
[[gnu::flatten]] void multiply_half_rows(const PanelProduct &p, size_t first, size_t last) {
  using V = typename Half::V;
  finish_tiles<V, rows>(p, first, last, [&](size_t top, float *sums) {
    for (size_t row = 0; row < panel_rows; row += vectors * V::width) {
      PanelTile<V, rows, vectors> tile;
      tile.clear();
      for (size_t c = 0; c < p.k; ++c) {
        if constexpr (rows == 1)
          prefetch_after<half_column_bytes>(p.panel + c * half_column_bytes);
        tile.each([&](size_t i, size_t v) {
          const V x{reinterpret_cast<const float *>(p.input + (top + i) * p.input_step)[c]};
          tile.at[i][v] = fma(load_column<Half>(p.panel, c, row + v * V::width), x, tile.at[i][v]);
        });
      }
      tile.store(sums + row);
    }
  });
}

template <class Half> void multiply_half(const PanelProduct &p) {
  using V = typename Half::V;
  constexpr size_t rows = V::registers == 32 ? 8 : 6;
  const size_t tiled = p.m - p.m % rows;
  multiply_half_rows<Half, rows, 2>(p, 0, tiled);
  multiply_half_rows<Half, 1, single_row_vectors<V>>(p, tiled, p.m);
}

template <class Half>
void expand_half(const std::byte *panel, size_t first, size_t count, float *y, size_t y_step) {
  for (size_t c = 0; c < count; ++c)
    for (size_t row = 0; row < panel_rows; row += Half::V::width)
      load_column<Half>(panel, first + c, row).store(y + c * y_step + row);
}

template <class Half> consteval PanelKernels half_panels() {
  return {.fields = {{2, 1}}, .multiply = multiply_half<Half>, .expand = expand_half<Half>};
}

} // namespace
} // namespace nntrainer
