#pragma once

#include "nntrainer/tensor/cpu_backend/generic/panel_tile.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized_input.h"

namespace nntrainer {
namespace {

/// Adds to `sums` the products of `count` blocks of a panel, from its row `first_row`, with `rows`
/// rows of input. W is how the blocks are stored: F, or `Unpacked<F>`.
template <class F, class W, size_t rows, size_t vectors>
[[gnu::flatten, gnu::noinline]] void add_tile(const std::byte *blocks, size_t count,
                                              size_t first_row, const std::byte *input,
                                              size_t input_step, float *sums) {
  using I = typename F::I;
  using V = typename I::Floats;
  using Tile = PanelTile<V, rows, vectors>;
  // Where a block has several groups, the input's scale is applied once, to their total.
  constexpr bool scales_late = F::groups > 1;
  constexpr size_t block_bytes = W::bytes * panel_rows;
  static constexpr int32_t no_start = 0;

  sums += first_row;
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
      if constexpr (std::same_as<F, W>)
        prefetch_after<block_bytes / F::groups>(blocks + group * (block_bytes / F::groups));

      typename I::template Dot<F::bits> dots[rows][vectors];
      Tile::each([&](size_t i, size_t v) {
        dots[i][v].start(HasOffset<F> ? &no_start : &x(i).groups[group].start);
      });
      unrolled<F::group_elements / 4>([&](size_t quad) {
        Tile::each([&](size_t i, size_t v) {
          dots[i][v].add(W::levels(lanes(v), group, quad), x(i).levels + group * F::group_elements,
                         quad);
        });
      });
      Tile::each([&](size_t i, size_t v) {
        V scale = W::scale(lanes(v), group), &sum = tile.at[i][v];
        if constexpr (!scales_late)
          scale = scale * V{x(i).scale};
        sum = fma(I::to_floats(dots[i][v].total()), scale, sum);
        if constexpr (HasOffset<F>)
          sum = fma(W::offset(lanes(v), group), V{x(i).groups[group].sum}, sum);
      });
    }
    if constexpr (scales_late)
      Tile::each([&](size_t i, size_t v) {
        float *sum = sums + Tile::place(i, v);
        fma(tile.at[i][v], V{x(i).scale}, V::load(sum)).store(sum);
      });
  }
  if constexpr (!scales_late)
    tile.store(sums);
}

/// Whole tiles of input share a copy of the weights with a byte for each level, made a stretch at a
/// time to stay in the first-level cache. Single rows decode the panel as they read it.
template <class F>
void multiply_quantized(const std::byte *panel, size_t k, const std::byte *input, size_t input_step,
                        size_t m, float *sums) {
  using I = typename F::I;
  using V = typename I::Floats;
  constexpr size_t stretch = 512 / F::elements;
  const size_t blocks = k / F::elements, tiled = m - m % I::tile_rows;
  __builtin_memset(sums, 0, m * panel_rows * sizeof(float));

  for (size_t first = 0; tiled > 0 && first < blocks; first += stretch) {
    alignas(64) std::byte unpacked[stretch][Unpacked<F>::bytes * panel_rows];
    const size_t count = smaller(blocks - first, stretch);
    for (size_t b = 0; b < count; ++b)
      Unpacked<F>::from(panel + (first + b) * F::bytes * panel_rows, unpacked[b]);
    for (size_t i = 0; i < tiled; i += I::tile_rows)
      for (size_t row = 0; row < panel_rows; row += I::tile_vectors * V::width)
        add_tile<F, Unpacked<F>, I::tile_rows, I::tile_vectors>(
            reinterpret_cast<const std::byte *>(unpacked), count, row,
            input + i * input_step + first * sizeof(InputBlock<F>), input_step,
            sums + i * panel_rows);
  }
  for (size_t i = tiled; i < m; ++i)
    for (size_t row = 0; row < panel_rows; row += single_row_vectors<V> * V::width)
      add_tile<F, F, 1, single_row_vectors<V>>(panel, blocks, row, input + i * input_step, 0,
                                               sums + i * panel_rows);
}

template <class F>
[[gnu::flatten]] void expand_quantized(const std::byte *panel, size_t first, size_t count, float *y,
                                       size_t y_step) {
  using I = typename F::I;
  using V = typename I::Floats;
  // Levels that are signed bytes become unsigned ones.
  constexpr uint32_t lift = F::bits == 8 ? 128 - F::zero : 0, zero = F::zero + lift;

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
