#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"
#include "nntrainer/tensor/cpu_backend/quantized.h"

namespace nntrainer {
namespace {

/// Registers for the sums of `rows` rows of x with `vectors` vectors of a panel's rows.
template <Vector V, size_t rows, size_t vectors> struct PanelTile {
  V at[rows][vectors];

  template <class Body> static void each(const Body &body) {
    unrolled<rows>([&](size_t i) { unrolled<vectors>([&](size_t v) { body(i, v); }); });
  }
  /// Where a register belongs in a matrix of `panel_rows` columns.
  static size_t place(size_t i, size_t v) { return i * panel_rows + v * V::width; }

  void clear() {
    each([&](size_t i, size_t v) { at[i][v] = V{0.f}; });
  }
  void load(const float *sums) {
    each([&](size_t i, size_t v) { at[i][v] = V::load(sums + place(i, v)); });
  }
  void store(float *sums) const {
    each([&](size_t i, size_t v) { at[i][v].store(sums + place(i, v)); });
  }
};

/// A single row of x takes as much of a panel at once as it can, to read memory in one stream.
template <Vector V>
constexpr size_t single_row_vectors = smaller(panel_rows / V::width, V::registers / 4);

/// Asks for the weights that will follow these. A CPU's own prefetcher stops at each page's end.
template <size_t bytes> void prefetch_after(const std::byte *weights) {
  constexpr size_t distance = 2048, line = 64;
  unrolled<(bytes + line - 1) / line>(
      [&](size_t i) { __builtin_prefetch(weights + distance + i * line); });
}

template <Vector V> void store_sums(const float *sums, const PanelOutput &output) {
  const PanelOutput to = output;
  for (size_t i = 0; i < to.m; ++i)
    for_each_vector<V>(to.n, [&](size_t r, auto lanes) {
      float *y = to.y + i * to.y_step + r;
      V value = V::load(sums + i * panel_rows + r) * V{to.alpha};
      if (to.bias)
        value = value + V::load(to.bias + r, lanes);
      if (to.add)
        value = value + V::load(y, lanes);
      value.store(y, lanes);
    });
}

} // namespace
} // namespace nntrainer
