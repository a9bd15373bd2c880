#pragma once

#include "nntrainer/tensor/cpu_backend/generic/quantized_product.h"

// A backward product sums over the rows of a matrix, each of which has scales of its own. So each
// square of 32 × 32 weights is rounded again, to 8 bits with a scale for each column, and then
// serves as one block of a panel of the transposed matrix.
namespace nntrainer {
namespace {

/// `values` has 32 rows of 32 floats, which become an `Unpacked` block of Q8_0.
template <Integers I> [[gnu::flatten]] void round_square(const float *values, std::byte *block) {
  using V = typename I::Floats;
  constexpr size_t side = panel_rows;
  for (size_t row = 0; row < side; row += V::width) {
    V columns[side], peaks{0.f};
    for (size_t first = 0; first < side; first += V::width) {
      V square[V::width];
      unrolled<V::width>([&](size_t i) { square[i] = V::load(values + (row + i) * side + first); });
      transpose_lanes(square);
      unrolled<V::width>(
          [&](size_t i) { peaks = max(abs(columns[first + i] = square[i]), peaks); });
    }
    const V inverse = select(V{least_peak} < peaks, V{127.f} / peaks, V{0.f});
    const auto levels = [&](size_t quad) {
      // With 128 added to each, no byte borrows from the next.
      auto word = I::round(columns[4 * quad] * inverse) + 128 * each_byte;
      for (size_t byte = 1; byte < 4; ++byte)
        word += I::round(columns[4 * quad + byte] * inverse) << 8 * byte;
      return word ^ (128 - I::byte_zero) * each_byte;
    };
    Unpacked<FormatQ8_0<I>>::store_group(levels, peaks / V{127.f}, block, row);
  }
}

template <Integers I> void multiply_transposed(const PanelProduct &p, const PanelColumns &w) {
  static_assert(input_row_multiple % I::tile_rows == 0);
  multiply_unpacked<FormatQ8_0<I>>(
      p, p.m,
      [&](size_t panel, std::byte *block) {
        alignas(64) float values[panel_rows * panel_rows];
        w.expand(p.panel + panel * w.panel_step, w.first, panel_rows, values, panel_rows);
        round_square<I>(values, block);
      },
      [](size_t, size_t, size_t, size_t) {});
}

} // namespace
} // namespace nntrainer
