#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"

// The integer sums of one group, for a tile of rows of x by vectors of the weights' rows.
// `start(i)` and `x(i)` point to the first term and the levels of row i, `weights(v, quad)` loads
// levels, and `take(i, v, sums)` receives the result.
namespace nntrainer {
namespace {

template <Integers I, int bits, size_t quads, size_t rows, size_t vectors>
void sum_group(const auto &start, const auto &x, const auto &weights, const auto &take) {
  typename I::template Dot<bits> dots[rows][vectors];
  const auto each = [&](const auto &body) {
    unrolled<rows>([&](size_t i) { unrolled<vectors>([&](size_t v) { body(dots[i][v], i, v); }); });
  };
  each([&](auto &dot, size_t i, size_t) { dot.start(start(i)); });
  unrolled<quads>([&](size_t quad) {
    each([&](auto &dot, size_t i, size_t v) { dot.add(weights(v, quad), x(i), quad); });
  });
  each([&](auto &dot, size_t i, size_t v) { take(i, v, dot.total()); });
}

/// The same, for weights that have been through `pair_quads`.
template <MultipliesPairs I, size_t quads, size_t rows, size_t vectors>
void sum_group_in_pairs(const auto &start, const auto &x, const auto &weights, const auto &take) {
  static_assert(rows % 2 == 0);

  typename I::PairDot dots[rows / 2][vectors];
  const auto each = [&](const auto &body) {
    unrolled<rows / 2>([&](size_t pair) {
      unrolled<vectors>([&](size_t v) { body(dots[pair][v], 2 * pair, v); });
    });
  };
  each([&](auto &dot, size_t i, size_t) { dot.start(start(i), start(i + 1)); });
  unrolled<quads / 2>([&](size_t pair) {
    each([&, quad = 2 * pair](auto &dot, size_t i, size_t v) {
      dot.add(weights(v, quad), weights(v, quad + 1), x(i), x(i + 1), quad);
    });
  });
  each([&](auto &dot, size_t i, size_t v) {
    unrolled<2>([&](size_t row) { take(i + row, v, dot.total(row)); });
  });
}

} // namespace
} // namespace nntrainer
