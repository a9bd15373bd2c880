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

/// Fetches later weights into the second-level cache. A CPU's own prefetcher stops at each page's
/// end, and cannot follow the jumps within a block of up to 6,720 bytes.
template <size_t bytes> void prefetch_after(const std::byte *weights) {
  constexpr size_t distance = 12288, line = 64;
  unrolled<(bytes + line - 1) / line>(
      [&](size_t i) { __builtin_prefetch(weights + distance + i * line, 0, 2); });
}

/// The same for one of `parts` equal parts of a run of bytes.
inline void prefetch_part(const std::byte *run, size_t bytes, size_t part, size_t parts) {
  constexpr size_t line = 64;
  const size_t lines = (bytes + parts * line - 1) / (parts * line);
  for (size_t i = part * lines; i < (part + 1) * lines; ++i)
    __builtin_prefetch(run + i * line, 0, 2);
}

template <Vector V>
[[gnu::noinline]] void store_rows(const PanelProduct &product, size_t first, size_t rows) {
  const PanelProduct p = product; // a copy, which no store can change
  for_each_vector<V>(p.n, [&](size_t r, auto lanes) {
    const V bias = p.bias ? V::load(p.bias + r, lanes) : V{0.f};
    for (size_t i = first; i < first + rows; ++i) {
      float *y = p.y + i * p.y_step + r;
      const V value = fma(V::load(p.sums + i * panel_rows + r), V{p.alpha}, bias);
      (p.add ? value + V::load(y, lanes) : value).store(y, lanes);
    }
  });
}

/// Covers rows [first, last) of y with tiles, whose sums `multiply(first row, sums)` completes.
/// Rows of y lie far apart, so each tile's are fetched and stored while others are computed.
template <Vector V, size_t rows, class Multiply>
void finish_tiles(const PanelProduct &p, size_t first, size_t last, const Multiply &multiply) {
  for (; first < last; first += rows) {
    for (size_t i = first; i < first + rows; ++i)
      for (size_t r = 0; r < p.n; r += 16)
        __builtin_prefetch(p.y + i * p.y_step + r, 1);
    multiply(first, p.sums + first * panel_rows);
    store_rows<V>(p, first, smaller(rows, last - first));
  }
}

} // namespace
} // namespace nntrainer
