#pragma once

#include "nntrainer/tensor/cpu_backend/elementwise.h"
#include "nntrainer/tensor/cpu_backend/generic/vector_math.h"

namespace nntrainer {
namespace {
namespace elementwise {

/// Calls `action` with a function that turns a row of the block into a loader of its vectors.
template <Vector V, class Action> void with_rows(StridedBlock block, const Action &action) {
  if (block.column_step == 0)
    action([=](size_t row) {
      return [value = V{block.data[row * block.row_step]}](size_t, auto) { return value; };
    });
  else
    action([=](size_t row) {
      return [from = block.data + row * block.row_step](size_t i, auto lanes) {
        return V::load(from + i, lanes);
      };
    });
}

/// y = combine(a, b, y). The compiler drops the loads of what `combine` ignores.
template <Vector V, class Combine>
[[gnu::flatten]] void combine_blocks(StridedBlock a, StridedBlock b, StridedBlock y, size_t rows,
                                     size_t columns, const Combine &combine) {
  with_rows<V>(a, [&](auto row_of_a) {
    with_rows<V>(b, [&](auto row_of_b) {
      for (size_t row = 0; row < rows; ++row) {
        const auto left = row_of_a(row);
        const auto right = row_of_b(row);
        float *to = y.data + row * y.row_step;
        for_each_vector<V>(columns, [&](size_t i, auto lanes) {
          combine(left(i, lanes), right(i, lanes), V::load(to + i, lanes)).store(to + i, lanes);
        });
      }
    });
  });
}

template <Vector V>
void binary(BinaryOp op, const StridedBlock &a, const StridedBlock &b, const StridedBlock &y,
            size_t rows, size_t columns) {
  const auto run = [&](auto combine) { combine_blocks<V>(a, b, y, rows, columns, combine); };
  switch (op) {
  case BinaryOp::First:
    return run([](V u, V, V) { return u; });
  case BinaryOp::Add:
    return run([](V u, V v, V) { return u + v; });
  case BinaryOp::Subtract:
    return run([](V u, V v, V) { return u - v; });
  case BinaryOp::Multiply:
    return run([](V u, V v, V) { return u * v; });
  case BinaryOp::MultiplyAdd:
    return run([](V u, V v, V old) { return fma(u, v, old); });
  case BinaryOp::Divide:
    return run([](V u, V v, V) { return u / v; });
  }
}

template <Vector V>
[[gnu::flatten]] void transpose(const float *x, size_t x_step, float *y, size_t y_step, size_t rows,
                                size_t columns) {
  for_each_vector<V>(columns, [&](size_t column, auto across) {
    for_each_vector<V>(rows, [&](size_t row, auto down) {
      V square[V::width];
#pragma GCC unroll 16
      for (size_t i = 0; i < V::width; ++i)
        square[i] =
            i < count_of<V>(down) ? V::load(x + (row + i) * x_step + column, across) : V{0.f};
      transpose_lanes(square);
#pragma GCC unroll 16
      for (size_t i = 0; i < V::width; ++i)
        if (i < count_of<V>(across))
          square[i].store(y + (column + i) * y_step + row, down);
    });
  });
}

template <Vector V> void power(const float *x, float exponent, float *y, size_t n) {
  const auto map = [&](auto function) {
    for_each_vector<V>(
        n, [&](size_t i, auto lanes) { function(V::load(x + i, lanes)).store(y + i, lanes); });
  };
  if (exponent == 1)
    map([](V v) { return v; });
  else if (exponent == 2)
    map([](V v) { return v * v; });
  else if (exponent == 3)
    map([](V v) { return v * v * v; });
  else if (exponent == -1)
    map([](V v) { return V{1.f} / v; });
  else // exp(exponent * log x) in floats would lose up to six bits.
    for (size_t i = 0; i < n; ++i)
      y[i] = __builtin_powf(x[i], exponent);
}

template <Vector V>
[[gnu::flatten]] void clamp(const float *x, float low, float high, float *y, size_t n) {
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    math::clamp(V::load(x + i, lanes), low, high).store(y + i, lanes);
  });
}

/// A number in [0, 1) for each counter: MurmurHash3's finaliser, with half the key before each of
/// its multiplications. Integer arithmetic makes it the same on every back end.
template <Vector V> V hashed_uniform(typename V::Bits counter, uint64_t key) {
  auto h = counter * 0x9e3779b9u + static_cast<uint32_t>(key);
  h = (h ^ (h >> 16)) * 0x85ebca6bu + static_cast<uint32_t>(key >> 32);
  h = (h ^ (h >> 13)) * 0xc2b2ae35u;
  return from_bits<V>((h >> 9) | 0x3f800000u) - V{1.f};
}

template <Vector V>
[[gnu::flatten]] void dropout(const float *x, const DropoutMask &mask, float *y, size_t n) {
  const V rate{mask.rate}, scale{1 / (1 - mask.rate)};
  const uint64_t key = mask.key;
  const auto lane = bits_of(lane_numbers<V>() + V{0x1p23f}) & 0xffu;
  auto counter = lane * mask.step + mask.first;
  const auto advance = static_cast<uint32_t>(V::width * mask.step);
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const auto dropped = hashed_uniform<V>(counter, key) < rate;
    select(dropped, V{0.f}, V::load(x + i, lanes) * scale).store(y + i, lanes);
    counter += advance;
  });
}

template <Vector V>
[[gnu::flatten]] void row_sums(const float *x, size_t step, size_t rows, size_t columns,
                               float *sums) {
  for (size_t row = 0; row < rows; ++row, x += step)
    sums[row] = static_cast<float>(
        sum_over<V>(columns, [&](size_t i, auto lanes) { return V::load(x + i, lanes); }));
}

template <Vector V>
[[gnu::flatten]] void column_sums(const float *x, size_t step, size_t rows, size_t columns,
                                  float *sums) {
  for_each_strip<V, 16>(rows, columns, [&](size_t top, size_t bottom, size_t column, auto lanes) {
    V sum{0.f};
    for (size_t row = top; row < bottom; ++row)
      sum = sum + V::load(x + row * step + column, lanes);
    (top ? sum + V::load(sums + column, lanes) : sum).store(sums + column, lanes);
  });
}

template <Vector V> [[gnu::flatten]] size_t largest_at(const float *x, size_t n, bool magnitude) {
  // Vectors find the stretch that holds it, and only that one is searched value by value.
  constexpr size_t stretch = 256;
  float largest = -math::infinity;
  size_t found = 0;
  for (size_t start = 0; start < n; start += stretch) {
    V peaks{-math::infinity};
    for_each_vector<V>(n - start < stretch ? n - start : stretch, [&](size_t i, auto lanes) {
      const V v = V::load(x + start + i, lanes);
      peaks = max(padded(magnitude ? abs(v) : v, lanes, -math::infinity), peaks);
    });
    if (const float peak = max_lanes(peaks); peak > largest) {
      largest = peak;
      found = start;
    }
  }
  for (; found < n; ++found)
    if ((magnitude ? __builtin_fabsf(x[found]) : x[found]) == largest)
      return found;
  return 0;
}

} // namespace elementwise

template <Vector V> consteval ElementwiseKernels elementwise_kernels() {
  return {.binary = elementwise::binary<V>,
          .transpose = elementwise::transpose<V>,
          .power = elementwise::power<V>,
          .clamp = elementwise::clamp<V>,
          .dropout = elementwise::dropout<V>,
          .row_sums = elementwise::row_sums<V>,
          .column_sums = elementwise::column_sums<V>,
          .dot = dot_product<V>,
          .largest_at = elementwise::largest_at<V>};
}

} // namespace
} // namespace nntrainer
