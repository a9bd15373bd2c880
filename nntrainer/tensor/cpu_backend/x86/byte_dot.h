#pragma once

#include "nntrainer/tensor/cpu_backend/generic/integers.h"

// The two ways in which x86 multiplies bytes, each for either width of register. Both take one
// operand unsigned, and that is the weight.
namespace nntrainer {
namespace {

/// With `vpdpbusd`, which `Base::dot` wraps.
template <class Base> struct WithVnni : Base {
  using Words = typename Base::Words;
  static constexpr size_t tile_rows = Base::Floats::registers == 32 ? 6 : 4, tile_vectors = 2;
  static constexpr uint32_t byte_zero = 128;

  template <int bits> struct Dot {
    void start(const int32_t *first) { sum = Base::broadcast(first); }
    void add(Words weights, const int8_t *x, size_t quad) {
      sum = Base::dot(sum, weights, Base::broadcast(x + 4 * quad));
    }
    Words total() const { return sum; }

    Words sum;
  };
};

/// With `vpmaddubsw`, whose 16-bit sums are widened only when they could overflow.
template <class Base> struct WithShortSums : Base {
  using Words = typename Base::Words;
  static constexpr size_t tile_rows = Base::Floats::registers == 32 ? 6 : 4, tile_vectors = 2;
  static constexpr uint32_t byte_zero = 0;

  template <int bits> struct Dot {
    /// A quad adds less than 2 * 2^bits * 128 to a 16-bit sum.
    static constexpr size_t run = bits == 8 ? 1 : 128 >> bits;

    void start(const int32_t *from) { first = from; }
    void add(Words weights, const int8_t *x, size_t quad) {
      Words inputs = Base::broadcast(x + 4 * quad);
      // Two unsigned weights of 8 bits would overflow at once, so their signs move to the inputs.
      if constexpr (bits == 8) {
        inputs = Base::negate_bytes(inputs, weights);
        weights = Base::abs_bytes(weights);
      }
      const Words products = Base::multiply_bytes(weights, inputs);
      shorts = in_order(quad % run == 0 ? products : Base::add_shorts(shorts, products));
      if ((quad + 1) % run == 0)
        sum = in_order(Base::sum_shorts(shorts) + (quad < run ? Base::broadcast(first) : sum));
    }
    Words total() const { return sum; }

    const int32_t *first;
    Words shorts{}, sum{};
  };

private:
  /// Stops g++ from putting off a chain of additions, and keeping all its terms on the stack.
  static Words in_order(Words words) {
    asm("" : "+v"(words));
    return words;
  }
};

} // namespace
} // namespace nntrainer
