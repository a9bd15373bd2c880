#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

// Everything in `generic/` is compiled once for each instruction set. It all lives in unnamed
// namespaces and calls no inline function of the standard library, because the linker keeps one
// copy of a shared inline function, and that copy might use instructions that this CPU lacks.
namespace nntrainer {
namespace {

/// Tells `load` and `store` to touch every lane.
struct Whole {};
/// Tells them to touch only the first `count` lanes; the others load as zero.
struct Partial {
  size_t count;
};

/// A register of floats. `max` and `min` return their second argument if either is NaN.
/// `V::Bits` is the same register as 32-bit unsigned integers, with the built-in operators.
/// `zip_low` interleaves the first halves of two vectors, and `zip_high` the second halves.
template <class V>
concept Vector = requires(V v, const float *from, float *to, typename V::Mask mask) {
  V::width;
  V::registers;
  V{1.f};
  V::load(from, Whole{}), V::load(from, Partial{1});
  v.store(to, Whole{}), v.store(to, Partial{1});
  v + v, v - v, v *v, v / v, fma(v, v, v), max(v, v), min(v, v), sqrt(v), abs(v);
  v < v, v <= v, v == v, select(mask, v, v);
  zip_low(v, v), zip_high(v, v);
  requires sizeof(typename V::Bits) == sizeof(V);
  { sum_lanes(v) } -> std::same_as<float>;
  { max_lanes(v) } -> std::same_as<float>;
};

/// Whole vectors, then one partial vector: `body(index, lanes)` is also the tail.
template <Vector V, class Body>
[[gnu::always_inline]] inline void for_each_vector(size_t n, const Body &body) {
  size_t i = 0;
  for (; i + V::width <= n; i += V::width)
    body(i, Whole{});
  if constexpr (V::width > 1)
    if (i < n)
      body(i, Partial{n - i});
}

} // namespace
} // namespace nntrainer
