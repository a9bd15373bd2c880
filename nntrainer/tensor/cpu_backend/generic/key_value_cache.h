#pragma once

#include "nntrainer/tensor/cpu_backend/generic/half.h"
#include "nntrainer/tensor/cpu_backend/generic/vector_math.h"
#include "nntrainer/tensor/cpu_backend/key_value_cache.h"

// One token's attention is bound by memory, so halves are widened in registers, once for several
// heads. `Half` is `Fp16`.
namespace nntrainer {
namespace {
namespace cache {

/// Keys and values take turns in tiles of this many. While one is read, the next is fetched.
constexpr size_t tile_keys = 64;
constexpr size_t most_heads = 4;
/// The other side of a register tile that is `most_heads` high.
template <Vector V> constexpr size_t tile_side = smaller(V::registers / 8, V::width);

template <class Half> [[gnu::flatten]] void store(const float *x, uint16_t *y, size_t n) {
  using V = typename Half::V;
  constexpr float largest_half = 65504;
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    uint16_t halves[V::width];
    Half::store(math::clamp(V::load(x + i, lanes), -largest_half, largest_half), halves);
    __builtin_memcpy(y + i, halves, count_of<V>(lanes) * sizeof *y);
  });
}

/// Lane i of the result is the sum of the lanes of `vectors[i]`.
template <Vector V, size_t stride = 1> V sum_each(const V *vectors) {
  if constexpr (stride == V::width) {
    return *vectors;
  } else {
    const V even = sum_each<V, 2 * stride>(vectors),
            odd = sum_each<V, 2 * stride>(vectors + stride);
    return zip_low(even, odd) + zip_high(even, odd);
  }
}

/// Fetches the cache lines that start within `count` halves from `column` on.
template <size_t count> void prefetch(const uint16_t *row, size_t column) {
  constexpr size_t line = 32;
  if (count >= line || column % line == 0)
    unrolled<(count + line - 1) / line>(
        [&](size_t i) { __builtin_prefetch(row + column + i * line, 0, 2); });
}

/// The attention of a few heads to one tile.
template <class Half, size_t heads> class HeadTile {
public:
  using V = typename Half::V;
  static constexpr size_t side = tile_side<V>;

  HeadTile(CachedRows rows, RunningSoftmax softmax) : rows{rows}, softmax{softmax} {}

  void attend(const float *queries) {
    for (size_t first = 0; first < rows.count; first += V::width)
      score(queries, first);
    for (size_t head = 0; head < heads; ++head)
      weigh(head);
    size_t column = 0;
    for (; column + side * V::width <= rows.width; column += side * V::width)
      add_values<side>(column);
    for (; column < rows.width; column += V::width)
      add_values<1>(column);
  }

private:
  /// A vector of keys, in which the last key stands in for any that are missing.
  void score(const float *queries, size_t first) {
    V products[heads][V::width];
    for (size_t key = 0; key < V::width; key += side) {
      size_t offsets[side];
      V sums[heads][side];
      unrolled<side>([&](size_t j) {
        offsets[j] = smaller(first + key + j, rows.count - 1) * rows.width;
        unrolled<heads>([&](size_t h) { sums[h][j] = V{0.f}; });
      });
      const uint16_t *ahead = rows.values + offsets[0];
      for (size_t column = 0; column < rows.width; column += V::width) {
        prefetch<side * V::width>(ahead, side * column);
        V keys[side];
        unrolled<side>([&](size_t j) { keys[j] = Half::load(rows.keys + offsets[j] + column); });
        unrolled<heads>([&](size_t h) {
          const V query = V::load(queries + h * rows.width + column);
          unrolled<side>([&](size_t j) { sums[h][j] = fma(query, keys[j], sums[h][j]); });
        });
      }
      unrolled<heads>(
          [&](size_t h) { unrolled<side>([&](size_t j) { products[h][key + j] = sums[h][j]; }); });
    }
    for (size_t h = 0; h < heads; ++h)
      sum_each(products[h]).store(weights[h] + first);
  }

  void weigh(size_t head) {
    float *row = weights[head];
    const V before{softmax.largest[head]};
    V peaks = before, sum{0.f};
    for (size_t key = 0; key < rows.count; key += V::width)
      peaks = max(V::load(row + key), peaks);
    const float largest = softmax.largest[head] = max_lanes(peaks);
    for_each_vector<V>(rows.count, [&](size_t key, auto lanes) {
      const V weight = math::exp2_up_to_one(V::load(row + key) - V{largest});
      weight.store(row + key);
      sum = sum + padded(weight, lanes, 0);
    });
    kept[head] = math::exp2_up_to_one(before - V{largest});
    softmax.sums[head] = softmax.sums[head] * max_lanes(kept[head]) + sum_lanes(sum);
  }

  template <size_t vectors> void add_values(size_t column) {
    V sums[heads][vectors];
    const auto each = [&](const auto &body) {
      unrolled<heads>([&](size_t h) { unrolled<vectors>([&](size_t j) { body(h, j); }); });
    };
    each([&](size_t h, size_t j) { sums[h][j] = V{0.f}; });
    for (size_t key = 0; key < rows.count; ++key) {
      prefetch<vectors * V::width>(rows.keys + (tile_keys + key) * rows.width, column);
      V values[vectors];
      unrolled<vectors>([&](size_t j) {
        values[j] = Half::load(rows.values + key * rows.width + column + j * V::width);
      });
      each(
          [&](size_t h, size_t j) { sums[h][j] = fma(V{weights[h][key]}, values[j], sums[h][j]); });
    }
    each([&](size_t h, size_t j) {
      float *context = softmax.context + h * rows.width + column + j * V::width;
      fma(V::load(context), kept[h], sums[h][j]).store(context);
    });
  }

  const CachedRows rows;
  const RunningSoftmax softmax;
  alignas(64) float weights[heads][tile_keys];
  V kept[heads]; ///< what is left of the earlier weights under the new largest score
};

template <class Half, size_t heads>
[[gnu::flatten, gnu::noinline]] void attend_tile(const float *queries, CachedRows rows,
                                                 RunningSoftmax softmax) {
  HeadTile<Half, heads>{rows, softmax}.attend(queries);
}

template <class Half>
void attend(const float *queries, size_t heads, CachedRows rows, RunningSoftmax softmax) {
  static constexpr decltype(&attend_tile<Half, 1>) by_heads[most_heads]{
      attend_tile<Half, 1>, attend_tile<Half, 2>, attend_tile<Half, 3>, attend_tile<Half, 4>};
  const size_t width = rows.width;
  for (size_t first = 0; first < rows.count; first += tile_keys) {
    const CachedRows tile{rows.keys + first * width, rows.values + first * width,
                          smaller(rows.count - first, tile_keys), width};
    for (size_t h = 0; h < heads; h += most_heads)
      by_heads[smaller(heads - h, most_heads) - 1](
          queries + h * width, tile,
          {softmax.largest + h, softmax.sums + h, softmax.context + h * width});
  }
}

} // namespace cache

template <class Half> consteval CacheKernels cache_kernels() {
  return {.store = cache::store<Half>, .attend = cache::attend<Half>};
}

} // namespace
} // namespace nntrainer
