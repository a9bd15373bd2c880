#pragma once

#include "nntrainer/tensor/cpu_backend/generic/lanes.h"

#include <utility>

// Positions in a window are whole floats in registers, and floats or bytes in memory.
namespace nntrainer {
namespace {

template <Vector V> V load_positions(const float *from, auto lanes) { return V::load(from, lanes); }
template <Vector V> void store_positions(V positions, float *to, auto lanes) {
  positions.store(to, lanes);
}

/// Added to a small whole number, it leaves that number in the lowest bits of the sum.
constexpr float whole_number_bias = 0x1p23f;

template <size_t N> struct ByteVector {
  typedef uint8_t Type __attribute__((vector_size(N)));
};

// These are the forms that g++ 12 turns into a few instructions; it takes others lane by lane.
template <Vector V, size_t... lane>
V widen_bytes(const uint8_t *from, std::index_sequence<lane...>) {
  const V bias{whole_number_bias};
  return from_bits<V>(typename V::Bits{from[lane]...} | bits_of(bias)) - bias;
}

template <Vector V, size_t... lane>
auto narrow_to_bytes(V positions, std::index_sequence<lane...>) {
  const typename V::Bits words = bits_of(positions + V{whole_number_bias});
  if constexpr (V::width == 1) {
    return static_cast<uint8_t>(words);
  } else {
    const auto bytes = __builtin_bit_cast(typename ByteVector<sizeof(V)>::Type, words);
    return __builtin_shufflevector(bytes, bytes, (4 * lane)...);
  }
}

template <Vector V> V load_positions(const uint8_t *from, Whole) {
  return widen_bytes<V>(from, std::make_index_sequence<V::width>{});
}

template <Vector V> V load_positions(const uint8_t *from, Partial lanes) {
  uint8_t bytes[V::width] = {};
  __builtin_memcpy(bytes, from, lanes.count);
  return load_positions<V>(bytes, Whole{});
}

template <Vector V> void store_positions(V positions, uint8_t *to, Whole) {
  const auto bytes = narrow_to_bytes(positions, std::make_index_sequence<V::width>{});
  __builtin_memcpy(to, &bytes, V::width);
}

template <Vector V> void store_positions(V positions, uint8_t *to, Partial lanes) {
  uint8_t bytes[V::width];
  store_positions(positions, bytes, Whole{});
  __builtin_memcpy(to, bytes, lanes.count);
}

} // namespace
} // namespace nntrainer
