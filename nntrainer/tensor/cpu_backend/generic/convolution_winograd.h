#pragma once

#include "nntrainer/tensor/cpu_backend/generic/convolution_cells.h"

// The transforms of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2015):
// polynomials are evaluated at 0, ±p, ±q and infinity, in that order. Each 2-D transform is a 1-D
// one along the rows and then along the columns.
namespace nntrainer {
namespace {
namespace f43 {

/// Nearly each other's inverse, which loses fewer bits than the usual 1 and 2.
constexpr float p = 0.625f, q = 1.5f;
constexpr float pp = p * p, qq = q * q;
/// One over the product of a point's distances to the other finite points.
constexpr float at_0 = 1 / (pp * qq), at_p = 1 / (2 * pp * (pp - qq)),
                at_q = 1 / (2 * qq * (qq - pp));

/// to[0] and to[1] are even ± factor * odd.
template <Vector V> void plus_minus(V even, float factor, V odd, V *to) {
  to[0] = fma(V{factor}, odd, even);
  to[1] = fma(V{-factor}, odd, even);
}

struct Input {
  static constexpr size_t from = 6, to = 6;
  template <Vector V> static void apply(const V *x, V *y) {
    y[0] = fma(V{pp * qq}, x[0], fma(V{-pp - qq}, x[2], x[4]));
    plus_minus(fma(V{-qq}, x[2], x[4]), p, fma(V{-qq}, x[1], x[3]), y + 1);
    plus_minus(fma(V{-pp}, x[2], x[4]), q, fma(V{-pp}, x[1], x[3]), y + 3);
    y[5] = fma(V{pp * qq}, x[1], fma(V{-pp - qq}, x[3], x[5]));
  }
};

struct Filter {
  static constexpr size_t from = 3, to = 6;
  template <Vector V> static void apply(const V *x, V *y) {
    y[0] = V{at_0} * x[0];
    plus_minus(V{at_p} * fma(V{pp}, x[2], x[0]), at_p * p, x[1], y + 1);
    plus_minus(V{at_q} * fma(V{qq}, x[2], x[0]), at_q * q, x[1], y + 3);
    y[5] = x[2];
  }
};

struct Output {
  static constexpr size_t from = 6, to = 4;
  template <Vector V> static void apply(const V *x, V *y) {
    const V even_p = x[1] + x[2], odd_p = x[1] - x[2], even_q = x[3] + x[4], odd_q = x[3] - x[4];
    y[0] = x[0] + even_p + even_q;
    y[1] = fma(V{p}, odd_p, V{q} * odd_q);
    y[2] = fma(V{pp}, even_p, V{qq} * even_q);
    y[3] = fma(V{pp * p}, odd_p, fma(V{qq * q}, odd_q, x[5]));
  }
};

struct OutputGradient {
  static constexpr size_t from = 4, to = 6;
  template <Vector V> static void apply(const V *x, V *y) {
    y[0] = x[0];
    plus_minus(fma(V{pp}, x[2], x[0]), p, fma(V{pp}, x[3], x[1]), y + 1);
    plus_minus(fma(V{qq}, x[2], x[0]), q, fma(V{qq}, x[3], x[1]), y + 3);
    y[5] = x[3];
  }
};

struct FilterGradient {
  static constexpr size_t from = 6, to = 3;
  template <Vector V> static void apply(const V *x, V *y) {
    const V even_p = x[1] + x[2], even_q = x[3] + x[4];
    y[0] = fma(V{at_p}, even_p, fma(V{at_q}, even_q, V{at_0} * x[0]));
    y[1] = fma(V{at_p * p}, x[1] - x[2], V{at_q * q} * (x[3] - x[4]));
    y[2] = fma(V{at_p * pp}, even_p, fma(V{at_q * qq}, even_q, x[5]));
  }
};

template <Vector V, class Transform>
[[gnu::flatten]] void transform_tile(const WinogradTile &shared) {
  constexpr size_t from = Transform::from, to = Transform::to;
  constexpr bool reads_image =
      std::same_as<Transform, Input> || std::same_as<Transform, OutputGradient>;
  constexpr bool writes_image = std::same_as<Transform, Output>;
  const WinogradTile tile = shared; // vector stores may alias anything but a local

  for (size_t c = 0; c < tile.channels; c += V::width) {
    // Stores that miss the cache wait for each other, where fetches overlap.
    float *target = cell(tile.to, 0, 0) + c;
    if constexpr (to == 6)
      unrolled<to * to>([&](size_t) {
        __builtin_prefetch(target);
        target = opaque(target + tile.to.column_step);
      });

    V half[from][to];
    const float *line = cell(tile.from, 0, 0) + c;
    unrolled<from>([&](size_t i) {
      const unsigned inside = tile.rows >> i & 1 ? tile.columns : 0;
      const float *source = line;
      V row[from];
      unrolled<from>([&](size_t j) {
        row[j] = !reads_image || inside >> j & 1 ? V::load(source) : V{0.f};
        source = opaque(source + tile.from.column_step);
      });
      Transform::apply(row, half[i]);
      line = opaque(line + tile.from.row_step);
    });

    const EpilogueLanes<V> finish{writes_image ? tile.epilogue : BiasAndRelu{}, c, Whole{}};
    float *top = cell(tile.to, 0, 0) + c;
    unrolled<to>([&](size_t j) {
      const unsigned inside = tile.columns >> j & 1 ? tile.rows : 0;
      V column[from], result[to];
      unrolled<from>([&](size_t i) { column[i] = half[i][j]; });
      Transform::apply(column, result);
      target = top;
      unrolled<to>([&](size_t i) {
        if (!writes_image)
          result[i].store(target);
        else if (inside >> i & 1)
          finish(result[i]).store(target);
        target = opaque(target + tile.to.row_step);
      });
      top = opaque(top + tile.to.column_step);
    });
  }
}

} // namespace f43

template <Vector V> void winograd(WinogradTransform transform, const WinogradTile &tile) {
  using namespace f43;
  static constexpr void (*transforms[])(const WinogradTile &) = {
      transform_tile<V, Input>, transform_tile<V, Filter>, transform_tile<V, Output>,
      transform_tile<V, OutputGradient>, transform_tile<V, FilterGradient>};
  transforms[static_cast<size_t>(transform)](tile);
}

} // namespace
} // namespace nntrainer
