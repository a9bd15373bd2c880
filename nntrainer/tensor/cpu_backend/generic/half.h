#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"

namespace nntrainer {
namespace {

template <Integers I> struct Fp32 {
  using V = typename I::Floats;
  using Element = float;

  static V load(const void *from) { return V::load(static_cast<const float *>(from)); }
};

template <Integers I> struct Fp16 {
  using V = typename I::Floats;
  using Element = uint16_t;

  static V load(const void *from) { return I::load_halves(from); }
  static void store(V values, void *to) { I::store_halves(values, to); }
};

/// The upper half of a float.
template <Integers I> struct Bf16 {
  using V = typename I::Floats;
  using Element = uint16_t;

  static V load(const void *from) { return from_bits<V>(I::load_shorts(from) << 16); }
  static void store(V values, void *to) {
    const auto bits = bits_of(values);
    const auto rounded = (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
    // Rounding could turn a NaN into infinity or zero.
    I::store_shorts((bits & 0x7fffffffu) > 0x7f800000u ? bits >> 16 | 0x40u : rounded, to);
  }
};

template <class Half> void widen(const uint16_t *x, float *y, size_t n) {
  constexpr size_t width = Half::V::width;
  size_t i = 0;
  for (; i + width <= n; i += width)
    Half::load(x + i).store(y + i);
  if (i < n) {
    uint16_t rest[width] = {};
    __builtin_memcpy(rest, x + i, (n - i) * sizeof *x);
    Half::load(rest).store(y + i, Partial{n - i});
  }
}

template <class Half> void narrow(const float *x, uint16_t *y, size_t n) {
  using V = typename Half::V;
  size_t i = 0;
  for (; i + V::width <= n; i += V::width)
    Half::store(V::load(x + i), y + i);
  if (i < n) {
    uint16_t rest[V::width];
    Half::store(V::load(x + i, Partial{n - i}), rest);
    __builtin_memcpy(y + i, rest, (n - i) * sizeof *y);
  }
}

} // namespace
} // namespace nntrainer
