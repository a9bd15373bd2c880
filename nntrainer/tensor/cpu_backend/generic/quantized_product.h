#pragma once

#include "nntrainer/tensor/cpu_backend/generic/panel_tile.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized_group.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized_input.h"

namespace nntrainer {
namespace {

/// Stops g++ from lifting what depends on `value` out of a loop, only to keep it on the stack.
template <class T> void hide_origin(T &value) { asm volatile("" : "+r"(value)); }

/// The products of `count` blocks of a panel, from its row `first_row`, with `rows` rows of input.
/// If it `continues`, they are added to `sums`. W is how the blocks lie: F, or `Unpacked<F>`.
template <class F, class W, size_t rows, size_t vectors>
[[gnu::flatten, gnu::noinline]] void multiply_tile(const std::byte *blocks, size_t count,
                                                   size_t first_row, const std::byte *input,
                                                   size_t input_step, bool continues, float *sums) {
  using I = typename F::I;
  using V = typename I::Floats;
  using Tile = PanelTile<V, rows, vectors>;
  // Where a block has several groups, the input's scale is applied once, to their total.
  constexpr bool scales_late = F::groups > 1;
  constexpr size_t block_bytes = W::bytes * panel_rows, quads = F::group_elements / 4;
  static constexpr int32_t no_start = 0;

  sums += first_row;
  if (!continues)
    Tile::each([&](size_t i, size_t v) { V{0.f}.store(sums + Tile::place(i, v)); });
  Tile tile;
  if constexpr (!scales_late)
    tile.load(sums);
  for (size_t b = 0; b < count; ++b, blocks += block_bytes, input += sizeof(InputBlock<F>)) {
    const auto x = [&](size_t i) -> auto & {
      return *reinterpret_cast<const InputBlock<F> *>(input + i * input_step);
    };
    const auto lanes = [&](size_t v) { return Lanes<I>{blocks, first_row + v * V::width}; };

    if constexpr (scales_late)
      tile.clear();
    for (size_t group = 0; group < F::groups; ++group) {
      if constexpr (std::same_as<F, W>) {
        // Each pass over a block fetches its own share of a later one.
        constexpr size_t passes = panel_rows / (vectors * V::width),
                         share = block_bytes / F::groups / passes;
        const size_t pass = passes > 1 ? first_row / (vectors * V::width) : 0;
        prefetch_after<share>(blocks + (group * passes + pass) * share);
        if constexpr (scales_late && passes > 1)
          hide_origin(first_row);
      }

      const auto start = [&](size_t i) {
        return HasOffset<F> ? &no_start : &x(i).groups[group].start;
      };
      const auto inputs = [&](size_t i) { return x(i).levels + group * F::group_elements; };
      const auto weights = [&](size_t v, size_t quad) { return W::levels(lanes(v), group, quad); };
      const auto scale_and_add = [&](size_t i, size_t v, typename I::Words total) {
        V scale = W::scale(lanes(v), group), &sum = tile.at[i][v];
        if constexpr (!scales_late)
          scale = scale * V{x(i).scale};
        sum = fma(I::to_floats(total), scale, sum);
        if constexpr (HasOffset<F>)
          sum = fma(W::offset(lanes(v), group), V{x(i).groups[group].sum}, sum);
      };
      if constexpr (MultipliesPairs<I> && !std::same_as<F, W>)
        sum_group_in_pairs<I, quads, rows, vectors>(start, inputs, weights, scale_and_add);
      else
        sum_group<I, F::bits, quads, rows, vectors>(start, inputs, weights, scale_and_add);
    }
    if constexpr (scales_late) {
      hide_origin(sums);
      Tile::each([&](size_t i, size_t v) {
        float *sum = sums + Tile::place(i, v);
        fma(tile.at[i][v], V{x(i).scale}, V::load(sum)).store(sum);
      });
    }
  }
  if constexpr (!scales_late)
    tile.store(sums);
}

/// Whole tiles of input share a copy of the weights with a byte for each level, made a stretch at a
/// time to stay in the first-level cache. `unpack(block, to)` makes it, and each tile has
/// `fetch(first, count, part, parts)` bring a part of the next stretch nearer.
template <class F>
void multiply_unpacked(const PanelProduct &p, size_t m, const auto &unpack, const auto &fetch) {
  using I = typename F::I;
  using V = typename I::Floats;
  constexpr size_t stretch = 512 / F::elements, unpacked_bytes = Unpacked<F>::bytes * panel_rows;
  alignas(64) std::byte unpacked[stretch * unpacked_bytes];

  for (size_t first = 0, blocks = p.k / F::elements;; first += stretch) {
    const size_t count = smaller(blocks - first, stretch);
    for (size_t b = 0; b < count; ++b)
      unpack(first + b, unpacked + b * unpacked_bytes);
    const size_t tiles = (m + I::tile_rows - 1) / I::tile_rows;
    const auto add = [&](size_t top, float *sums) {
      fetch(first + count, count, top / I::tile_rows, tiles);
      const std::byte *input = p.input + top * p.input_step + first * sizeof(InputBlock<F>);
      for (size_t row = 0; row < panel_rows; row += I::tile_vectors * V::width)
        multiply_tile<F, Unpacked<F>, I::tile_rows, I::tile_vectors>(unpacked, count, row, input,
                                                                     p.input_step, first > 0, sums);
    };
    if (first + count == blocks)
      return finish_tiles<V, I::tile_rows>(p, 0, m, add);
    for (size_t top = 0; top < m; top += I::tile_rows)
      add(top, p.sums + top * panel_rows);
  }
}

/// A single row of input decodes the panel as it reads it.
template <class F> void multiply_row(const PanelProduct &p, const std::byte *input, float *sums) {
  using V = typename F::I::Floats;
  // More than four vectors would leave no registers to decode in. Where that makes several passes,
  // they go a stretch at a time, which stays in the first-level cache.
  constexpr size_t vectors = single_row_vectors<V> > 4 ? 2 : single_row_vectors<V>;
  const size_t blocks = p.k / F::elements;
  const size_t stretch = vectors * V::width < panel_rows ? 256 / F::elements : blocks;
  size_t first = 0;
  do {
    for (size_t row = 0; row < panel_rows; row += vectors * V::width)
      multiply_tile<F, F, 1, vectors>(p.panel + first * F::bytes * panel_rows,
                                      smaller(blocks - first, stretch), row,
                                      input + first * sizeof(InputBlock<F>), 0, first > 0, sums);
    first += stretch;
  } while (first < blocks);
}

template <class F> void multiply_quantized(const PanelProduct &p) {
  using V = typename F::I::Floats;
  constexpr size_t block_bytes = F::bytes * panel_rows;
  const size_t tiled = p.m - p.m % F::I::tile_rows;
  if (tiled > 0)
    multiply_unpacked<F>(
        p, tiled,
        [&](size_t block, std::byte *to) { Unpacked<F>::from(p.panel + block * block_bytes, to); },
        [&](size_t first, size_t count, size_t part, size_t parts) {
          prefetch_part(p.panel + first * block_bytes, count * block_bytes, part, parts);
        });
  finish_tiles<V, 1>(p, tiled, p.m, [&](size_t i, float *sums) {
    multiply_row<F>(p, p.input + i * p.input_step, sums);
  });
}

template <class F>
[[gnu::flatten]] void expand_quantized(const std::byte *panel, size_t first, size_t count, float *y,
                                       size_t y_step) {
  using I = typename F::I;
  using V = typename I::Floats;
  // Levels that are signed bytes become unsigned ones.
  constexpr uint32_t lift = F::bits == 8 ? 128 - F::zero : 0, zero = F::zero + lift;

  // The caller goes on along the panel.
  constexpr size_t square_bytes = F::bytes * panel_rows * panel_rows / F::elements;
  prefetch_part(panel + (first + F::elements) / panel_rows * square_bytes, square_bytes, 0, 1);
  for (size_t done = 0; done < count; done += F::group_elements)
    for (size_t row = 0; row < panel_rows; row += V::width) {
      const Lanes<I> lanes{panel + (first + done) / F::elements * F::bytes * panel_rows, row};
      const size_t group = (first + done) / F::group_elements % F::groups;
      const V scale = F::scale(lanes, group);
      V offset{0.f};
      if constexpr (HasOffset<F>)
        offset = F::offset(lanes, group);
      for (size_t quad = 0; quad < F::group_elements / 4; ++quad) {
        const auto levels = F::levels(lanes, group, quad) ^ (lift * each_byte);
        unrolled<4>([&](size_t byte) {
          fma(I::to_floats((levels >> 8 * byte & 255u) - zero), scale, offset)
              .store(y + (done + 4 * quad + byte) * y_step + row);
        });
      }
    }
}

template <class F> consteval PanelKernels quantized_panels() {
  return {.fields = {F::fields[0], F::fields[1], F::fields[2]},
          .input_bytes = sizeof(InputBlock<F>),
          .quantize_input = quantize_input<F>,
          .multiply = multiply_quantized<F>,
          .expand = expand_quantized<F>};
}

} // namespace
} // namespace nntrainer
