#pragma once

#include "nntrainer/tensor/cpu_backend/blocks/half.h"
#include "nntrainer/tensor/cpu_backend/fallback/scalar_vector.h"
#include "nntrainer/tensor/cpu_backend/generic/integers.h"

namespace nntrainer {
namespace {

struct ScalarIntegers {
  using Floats = Scalar;
  using Words = Scalar::Bits;
  static constexpr size_t tile_rows = 4, tile_vectors = 1;
  static constexpr uint32_t byte_zero = 0;

  static Words load_bytes(const void *from) { return static_cast<Words>(load_as<int8_t>(from)); }
  static void store_bytes(Words words, void *to) { store_as(static_cast<uint8_t>(words), to); }
  static Words load_shorts(const void *from) { return load_as<uint16_t>(from); }
  static void store_shorts(Words words, void *to) { store_as(static_cast<uint16_t>(words), to); }
  static Floats load_halves(const void *from) { return from_half(load_as<uint16_t>(from)); }
  static void store_halves(Floats floats, void *to) { store_as(to_half(floats.raw), to); }

  static Floats to_floats(Words words) { return static_cast<float>(static_cast<int32_t>(words)); }
  static Words round(Floats floats) { return static_cast<Words>(std::lrint(floats.raw)); }

  static Words look_up(const void *table, Words indices) {
    Words entries = 0;
    for (int shift = 0; shift < 32; shift += 8)
      entries |= Words{static_cast<const uint8_t *>(table)[indices >> shift & 15]} << shift;
    return entries;
  }

  template <int bits> struct Dot {
    void start(const int32_t *first) { sum = *first; }
    void add(Words weights, const int8_t *x, size_t quad) {
      unrolled<4>(
          [&](size_t i) { sum += static_cast<int8_t>(weights >> 8 * i) * x[4 * quad + i]; });
    }
    Words total() const { return sum; }

    int32_t sum;
  };
};

} // namespace
} // namespace nntrainer
