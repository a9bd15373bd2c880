#pragma once

#include "nntrainer/tensor/cpu_backend/generic/pooling_positions.h"
#include "nntrainer/tensor/cpu_backend/generic/pooling_windows.h"

namespace nntrainer {
namespace {

template <Vector V> struct WindowMaximum {
  V value, position;
};

template <Vector V>
[[gnu::always_inline]] inline WindowMaximum<V> maximum_of(const PoolingWindow &window,
                                                          const float *signs, auto lanes) {
  const V sign =
      signs ? select(V::load(signs + window.channel, lanes) < V{0.f}, V{-1.f}, V{1.f}) : V{1.f};
  WindowMaximum<V> best{V{-__builtin_inff()}, V{to_float(window.corner_position)}};
  window.for_each_cell([&](const float *cell, float position) {
    const V v = sign * V::load(cell, lanes);
    const auto is_number = v == v; // NOLINT(misc-redundant-expression)
    best.position =
        select(is_number, select(best.value < v, V{position}, best.position), V{position});
    best.value = select(is_number, max(v, best.value), v);
  });
  return {sign * best.value, best.position};
}

template <Vector V, class Position>
void max_pool(const PoolingGeometry &g, const float *x, const float *signs, float *y,
              Position *positions, size_t first, size_t last) {
  if (!positions)
    return pool_windows<V>(g, x, first, last, [=](const auto &window, size_t at, auto lanes) {
      maximum_of<V>(window, signs, lanes).value.store(y + at, lanes);
    });
  pool_windows<V>(g, x, first, last, [=](const auto &window, size_t at, auto lanes) {
    const WindowMaximum<V> best = maximum_of<V>(window, signs, lanes);
    best.value.store(y + at, lanes);
    store_positions(best.position, positions + at, lanes);
  });
}

template <Vector V, class Position>
void max_pool_backward(const PoolingGeometry &g, const Position *positions, const float *dy,
                       float *dx, size_t first, size_t last) {
  collect_from_windows<V>(g, dx, first, last, [=](size_t, size_t, size_t at, auto lanes) {
    const V winner = load_positions<V>(positions + at, lanes), gradient = V::load(dy + at, lanes);
    return [=](V position) { return select(position == winner, gradient, V{0.f}); };
  });
}

template <Vector V>
void average_pool(const PoolingGeometry &g, const float *x, float *y, size_t first, size_t last) {
  pool_windows<V>(g, x, first, last, [=](const PoolingWindow &window, size_t at, auto lanes) {
    V sum{0.f};
    window.for_each_cell([&](const float *cell, float) { sum = sum + V::load(cell, lanes); });
    (sum * V{1 / to_float(window.rows * window.columns)}).store(y + at, lanes);
  });
}

template <Vector V>
void average_pool_backward(const PoolingGeometry &g, const float *dy, float *dx, size_t first,
                           size_t last) {
  collect_from_windows<V>(g, dx, first, last, [=](size_t i, size_t j, size_t at, auto lanes) {
    const size_t cells = cells_of(g.rows, i).count() * cells_of(g.columns, j).count();
    const V share = V::load(dy + at, lanes) * V{1 / to_float(cells)};
    return [=](V) { return share; };
  });
}

template <Vector V>
void global_max_pool_backward(const float *x, const float *y, const float *dy, float *dx,
                              size_t pixels, size_t channels) {
  for_each_vector<V>(channels, [&](size_t c, auto lanes) {
    const V best = V::load(y + c, lanes);
    const auto where_best = [&](size_t pixel, V value) {
      return select(V::load(x + pixel * channels + c, lanes) < best, V{0.f}, value);
    };
    V ties{0.f};
    for (size_t pixel = 0; pixel < pixels; ++pixel)
      ties = ties + where_best(pixel, V{1.f});
    const V share = V::load(dy + c, lanes) / ties;
    for (size_t pixel = 0; pixel < pixels; ++pixel)
      where_best(pixel, share).store(dx + pixel * channels + c, lanes);
  });
}

template <Vector V> consteval PoolingKernels pooling_kernels() {
  return {.max_small = {max_pool<V, uint8_t>, max_pool_backward<V, uint8_t>},
          .max_large = {max_pool<V, float>, max_pool_backward<V, float>},
          .average = average_pool<V>,
          .average_backward = average_pool_backward<V>,
          .global_max_backward = global_max_pool_backward<V>};
}

} // namespace
} // namespace nntrainer
