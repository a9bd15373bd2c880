#pragma once

#include "nntrainer/tensor/cpu_backend/gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_fetcher.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_pack.h"

namespace nntrainer {
namespace {

template <Vector V>
constexpr size_t panel_vectors = sizeof GemmTraits<V>::tile_rows / sizeof(size_t);
template <Vector V> constexpr size_t panel_columns = panel_vectors<V> * V::width;

/// The rows of b in a longer sum than this push its part of c out of the first-level cache.
constexpr size_t deep_sum = 128;

/// A vector whose lanes hold several terms each has an overload.
template <Vector V> V add_products(V sum, V a, V b) { return fma(a, b, sum); }

/// A part of c that is summed in registers.
template <Vector V, size_t Rows, size_t Vectors> struct Tile {
  template <class Body> void for_each(const Body &body) {
    unrolled<Rows>([&](size_t i) { unrolled<Vectors>([&](size_t j) { body(sums[i][j], i, j); }); });
  }

  /// Elements of a are broadcast from where they lie, so a needs no packing.
  template <class Chore>
  void accumulate(MatrixView a, const float *b, size_t b_step, size_t depth, Lines lines,
                  Chore chore) {
    const auto add_term = [&] {
      V row[Vectors];
      unrolled<Vectors>([&](size_t j) { row[j] = V::load(b + j * V::width); });
      chore(row);
      for_each([&](V &sum, size_t i, size_t j) {
        sum = add_products(sum, V{a.data[i * a.row_step]}, row[j]);
      });
      a.data += a.column_step;
      b += b_step;
    };
    for (size_t i = 0; i < lines.count; ++i) {
      fetch_to_second_level(lines.list[i]);
      add_term();
    }
#pragma GCC unroll 2
    for (depth -= lines.count; depth > 0; --depth)
      add_term();
  }

  template <class Lanes> void finish(const GemmBlock &g, size_t row, size_t column, Lanes last) {
    float *c = g.c + row * g.c_row_step + column;
    const size_t c_step = g.c_row_step;
    const auto load = [&](const float *from, size_t j) {
      return j + 1 < Vectors ? V::load(from + j * V::width) : V::load(from + j * V::width, last);
    };
    if (g.alpha != 1)
      for_each([&](V &sum, size_t, size_t) { sum = sum * V{g.alpha}; });
    if (g.add)
      for_each([&](V &sum, size_t i, size_t j) { sum = sum + load(c + i * c_step, j); });
    if (g.scale)
      for_each([&](V &sum, size_t, size_t j) { sum = sum * load(g.scale + column, j); });
    if (g.bias)
      for_each([&](V &sum, size_t, size_t j) { sum = sum + load(g.bias + column, j); });
    if (g.relu)
      for_each([&](V &sum, size_t, size_t) { sum = max(V{0.f}, sum); });
    if (g.relu && g.ceiling < __builtin_inff())
      for_each([&](V &sum, size_t, size_t) { sum = min(V{g.ceiling}, sum); });
    for_each([&](V &sum, size_t i, size_t j) {
      float *to = c + i * c_step + j * V::width;
      j + 1 < Vectors ? sum.store(to) : sum.store(to, last);
    });
  }

  V sums[Rows][Vectors];
};

/// `chore` is called with each row of b. It costs no time while the multipliers are busy.
template <Vector V, size_t Rows, size_t Vectors, class Chore>
[[gnu::flatten]] void multiply_tile(const GemmBlock &g, size_t row, size_t column, Lines lines,
                                    Chore chore) {
  Tile<V, Rows, Vectors> tile;
  const float *c = g.c + row * g.c_row_step + column;
  for (size_t i = 0; i < Rows; ++i, c += g.c_row_step)
    unrolled<(Vectors * V::width - 1) / floats_per_line + 1>([&](size_t j) {
      const float *line = c + j * floats_per_line;
      g.k > deep_sum ? fetch_to_second_level(line) : __builtin_prefetch(line);
    });
  tile.for_each([](V &sum, size_t, size_t) { sum = V{0.f}; });
  tile.accumulate({g.a.data + row * g.a.row_step, g.a.row_step, g.a.column_step},
                  g.b.data + column / panel_columns<V> * g.b.panel_step, g.b.row_step, g.k, lines,
                  chore);
  if (const size_t last = g.n - column - (Vectors - 1) * V::width; last < V::width)
    tile.finish(g, row, column, Partial{last});
  else
    tile.finish(g, row, column, Whole{});
}

template <Vector V, size_t Rows, size_t Vectors>
[[gnu::flatten]] void multiply_plain_tile(const GemmBlock &g, size_t row, size_t column,
                                          Lines lines) {
  multiply_tile<V, Rows, Vectors>(g, row, column, lines, [](const V *) {});
}

/// The function for each shape of tile, by vectors - 1 and rows - 1. Narrow tiles are the tallest.
template <Vector V> struct TileTable {
  consteval TileTable() { fill<1, 1>(); }

  template <size_t Rows, size_t Vectors> consteval void fill() {
    functions[Vectors - 1][Rows - 1] = multiply_plain_tile<V, Rows, Vectors>;
    if constexpr (Rows < GemmTraits<V>::tile_rows[Vectors - 1])
      fill<Rows + 1, Vectors>();
    else if constexpr (Vectors < panel_vectors<V>)
      fill<1, Vectors + 1>();
  }

  void (*functions[panel_vectors<V>][GemmTraits<V>::tile_rows[0]])(const GemmBlock &, size_t,
                                                                   size_t, Lines){};
};

/// A few rows of a stay in the first-level cache while the panels of b stream past them.
template <Vector V> void multiply_rows(const GemmBlock &g, size_t first) {
  static constexpr TileTable<V> tiles;
  const auto vectors_from = [&](size_t column) {
    return smaller((g.n - column + V::width - 1) / V::width, panel_vectors<V>);
  };
  const size_t tallest = GemmTraits<V>::tile_rows[vectors_from(0) - 1];
  const size_t turns =
      ((g.m - first) / tallest) * (g.n / panel_columns<V> + (g.n < panel_columns<V>));
  Fetcher fetcher{g, turns ? turns : 1};
  for (size_t row = first, rows = 0; row < g.m; row += rows) {
    // The last two tiles share their rows evenly: a very low one would wait for its own sums.
    const size_t left = g.m - row;
    rows = left <= tallest ? left : smaller((left + 1) / 2, tallest);
    for (size_t column = 0; column < g.n; column += panel_columns<V>)
      tiles.functions[vectors_from(column) - 1][rows - 1](g, row, column, fetcher.take_turn());
  }
}

/// The first tile packs b for the others, and each of the next few fetches a line's width of
/// `next_b`. So neither the copy nor the wait for memory takes time of its own.
template <Vector V> void multiply_while_packing(GemmBlock g) {
  constexpr size_t vectors = panel_vectors<V>, rows = GemmTraits<V>::tile_rows[vectors - 1];
  if (g.m < rows)
    return multiply_rows<V>(g, 0);
  multiply_tile<V, rows, vectors>(g, 0, 0, {}, [to = g.b_copy](const V *b) mutable {
    unrolled<vectors>([&](size_t j) { b[j].store(to + j * V::width); });
    to += panel_columns<V>;
  });
  const size_t step = g.b.row_step;
  g.b = {g.b_copy, panel_columns<V>, 0};

  size_t row = rows;
  for (size_t j = 0; g.next_b && j < panel_columns<V> && row + rows + rows / 2 <= g.m;
       j += floats_per_line, row += rows)
    multiply_tile<V, rows, vectors>(g, row, 0, {}, [line = g.next_b + j, step](const V *) mutable {
      fetch_to_second_level(line);
      line += step;
    });
  multiply_rows<V>(g, row);
}

template <Vector V> void multiply_block(const GemmBlock &g) {
  g.b_copy ? multiply_while_packing<V>(g) : multiply_rows<V>(g, 0);
}

template <Vector V> consteval GemmKernels gemm_kernels() {
  return {.lanes = V::width,
          .panel_columns = panel_columns<V>,
          .block_depth = GemmTraits<V>::block_depth,
          .block_elements = GemmTraits<V>::block_elements,
          .pack = pack<V>,
          .multiply = multiply_block<V>};
}

} // namespace
} // namespace nntrainer
