#pragma once

#include "nntrainer/tensor/cpu_backend/generic/normalization_rows.h"

namespace nntrainer {
namespace {
namespace normalization {

/// One pass: the centre starts at the first row, and moves to the mean so far after each band.
template <Vector V>
[[gnu::flatten]] void column_moments(const float *x, size_t rows, size_t columns,
                                     const ColumnMoments &moments) {
  const ColumnMoments to = moments;
  for_each_strip<V, 16>(rows, columns, [&](size_t top, size_t bottom, size_t column, auto lanes) {
    const V centre = V::load((top ? to.centre : x) + column, lanes);
    V sum{0.f}, squares{0.f};
    for (size_t row = top; row < bottom; ++row) {
      fetch_ahead<V>(x + row * columns + column);
      const V deviation = V::load(x + row * columns + column, lanes) - centre;
      sum = sum + deviation;
      squares = fma(deviation, deviation, squares);
    }
    if (top)
      sum = sum + V::load(to.sum + column, lanes);

    const auto count = static_cast<float>(bottom);
    const V moved = fma(sum, V{1 / count}, centre), step = moved - centre;
    const V rest = sum - step * V{count};
    squares = squares - step * (sum + rest);
    if (top)
      squares = squares + V::load(to.sum_of_squares + column, lanes);
    moved.store(to.centre + column, lanes);
    rest.store(to.sum + column, lanes);
    squares.store(to.sum_of_squares + column, lanes);
  });
}

/// A vector of columns of a ColumnAffine, in registers.
template <Vector V> struct AffineLanes {
  template <class Lanes>
  AffineLanes(const ColumnAffine &affine, size_t column, Lanes lanes)
      : mean{V::load(affine.mean + column, lanes)}, scale{V::load(affine.scale + column, lanes)},
        shift{V::load(affine.shift + column, lanes)} {}

  V operator()(V x) const { return fma(x - mean, scale, shift); }

  /// The gradient before a ReLU, if there is one.
  V passed(V x, V dy, bool relu) const {
    return relu ? select((*this)(x) <= V{0.f}, V{0.f}, dy) : dy;
  }

  V mean, scale, shift;
};

template <Vector V>
[[gnu::flatten]] void column_affine(const float *x, size_t rows, size_t columns,
                                    const ColumnAffine &affine, bool relu, float *y) {
  const V floor{relu ? 0 : -__builtin_inff()};
  for_each_strip<V, 4>(rows, columns, [&](size_t top, size_t bottom, size_t column, auto lanes) {
    const AffineLanes<V> map{affine, column, lanes};
    for (size_t i = top * columns + column; i < bottom * columns; i += columns) {
      fetch_ahead<V>(x + i), fetch_ahead<V>(y + i);
      max(floor, map(V::load(x + i, lanes))).store(y + i, lanes);
    }
  });
}

template <Vector V>
[[gnu::flatten]] void column_gradient_sums(const float *x, const float *dy, size_t rows,
                                           size_t columns, const ColumnAffine &affine, bool relu,
                                           float *sum, float *weighted_sum) {
  for_each_strip<V, 8>(rows, columns, [&](size_t top, size_t bottom, size_t column, auto lanes) {
    const AffineLanes<V> map{affine, column, lanes};
    V plain{0.f}, weighted{0.f};
    for (size_t i = top * columns + column; i < bottom * columns; i += columns) {
      fetch_ahead<V>(x + i), fetch_ahead<V>(dy + i);
      const V value = V::load(x + i, lanes), g = map.passed(value, V::load(dy + i, lanes), relu);
      plain = plain + g;
      weighted = fma(g, value - map.mean, weighted);
    }
    (top ? plain + V::load(sum + column, lanes) : plain).store(sum + column, lanes);
    (top ? weighted + V::load(weighted_sum + column, lanes) : weighted)
        .store(weighted_sum + column, lanes);
  });
}

template <Vector V>
[[gnu::flatten]] void column_gradient(const float *x, const float *dy, size_t rows, size_t columns,
                                      const ColumnAffine &affine, bool relu, const float *slope,
                                      const float *offset, float *dx) {
  for_each_strip<V, 4>(rows, columns, [&](size_t top, size_t bottom, size_t column, auto lanes) {
    const AffineLanes<V> map{affine, column, lanes};
    const AffineLanes<V> correction{{affine.mean, slope, offset}, column, lanes};
    for (size_t i = top * columns + column; i < bottom * columns; i += columns) {
      fetch_ahead<V>(x + i), fetch_ahead<V>(dy + i);
      const V value = V::load(x + i, lanes);
      fma(map.scale, map.passed(value, V::load(dy + i, lanes), relu), correction(value))
          .store(dx + i, lanes);
    }
  });
}

} // namespace normalization

template <Vector V> consteval NormalizationKernels normalization_kernels() {
  return {.row = normalization::row<V>,
          .row_backward = normalization::row_backward<V>,
          .column_moments = normalization::column_moments<V>,
          .column_affine = normalization::column_affine<V>,
          .column_gradient_sums = normalization::column_gradient_sums<V>,
          .column_gradient = normalization::column_gradient<V>};
}

} // namespace
} // namespace nntrainer
