#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

// What follows from the primitives of a Vector, so that no instruction set has to write it.
namespace nntrainer {
namespace {

template <Vector V> typename V::Bits bits_of(V v) {
  return __builtin_bit_cast(typename V::Bits, v.raw);
}

template <Vector V> V from_bits(typename V::Bits bits) {
  return __builtin_bit_cast(decltype(V::raw), bits);
}

/// 0, 1, 2 and so on.
template <Vector V> V lane_numbers() {
  static constexpr float numbers[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  static_assert(V::width <= 16);
  return V::load(numbers);
}

template <Vector V> constexpr size_t count_of(Whole) { return V::width; }
template <Vector V> constexpr size_t count_of(Partial lanes) { return lanes.count; }

/// `v` with `padding` in the lanes past the end of a run.
template <Vector V> V padded(V v, Whole, float) { return v; }
template <Vector V> V padded(V v, Partial lanes, float padding) {
  return select(lane_numbers<V>() < V{static_cast<float>(lanes.count)}, v, V{padding});
}

/// The sum of the vectors `term(index, lanes)` over a run. Short stretches are summed as floats and
/// those sums as doubles, so that the error does not grow with n.
template <Vector V, class Term>
[[gnu::always_inline]] inline double sum_over(size_t n, const Term &term) {
  constexpr size_t stretch = 64 * V::width;
  double total = 0;
  for (size_t start = 0; start < n; start += stretch) {
    // Two sums take turns, so that an addition need not wait for the one before.
    V older{0.f}, newer{0.f};
    for_each_vector<V>(n - start < stretch ? n - start : stretch, [&](size_t i, auto lanes) {
      const V sum = older + padded(term(start + i, lanes), lanes, 0);
      older = newer;
      newer = sum;
    });
    total += sum_lanes(older + newer);
  }
  return total;
}

template <Vector V> [[gnu::flatten]] double dot_product(const float *a, const float *b, size_t n) {
  return sum_over<V>(
      n, [&](size_t i, auto lanes) { return V::load(a + i, lanes) * V::load(b + i, lanes); });
}

/// For a loop that streams through memory faster than the CPU's own prefetcher, which stops at
/// every page, can supply it.
template <Vector V> void fetch_ahead(const float *current) {
  // As a number, since it may pass the end.
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(current) + 8192;
  if constexpr (V::width > 1) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void *>(ahead), 0, 2);
}

/// Calls `body(top, bottom, column, lanes)` for each vector of columns in each band of rows. A band
/// is high enough to keep a column's values in registers, and low enough for the prefetcher.
template <Vector V, size_t band, class Body>
[[gnu::always_inline]] inline void for_each_strip(size_t rows, size_t columns, const Body &body) {
  for (size_t top = 0; top < rows; top += band) {
    const size_t bottom = rows - top < band ? rows : top + band;
    for_each_vector<V>(columns,
                       [&](size_t column, auto lanes) { body(top, bottom, column, lanes); });
  }
}

/// Applies a function of the C library to each lane.
template <Vector V, class Function> V lane_by_lane(V v, const Function &function) {
  float lanes[V::width];
  v.store(lanes);
  for (float &lane : lanes)
    lane = function(lane);
  return V::load(lanes);
}

/// Transposes a square of vectors in registers.
template <Vector V> [[gnu::always_inline]] inline void transpose_lanes(V (&rows)[V::width]) {
  constexpr size_t half = V::width / 2;
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctz(V::width); ++round) {
    V zipped[V::width];
#pragma GCC unroll 16
    for (size_t i = 0; i < V::width; ++i)
      zipped[i] = i % 2 ? zip_high(rows[i / 2], rows[i / 2 + half])
                        : zip_low(rows[i / 2], rows[i / 2 + half]);
#pragma GCC unroll 16
    for (size_t i = 0; i < V::width; ++i)
      rows[i] = zipped[i];
  }
}

} // namespace
} // namespace nntrainer
