#pragma once

#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"
#include "nntrainer/tensor/cpu_backend/generic/lanes.h"

#include <cstdint>

namespace nntrainer {
namespace {

/// What the quantised kernels need of an instruction set.
///
/// `Words` is `Floats::Bits`. A product's tile is `tile_rows` rows of x by `tile_vectors` vectors
/// of the weights' rows, with a vector of integers and one of floats for each pair.
///
/// `Dot<bits>` sums a group of up to 32 products in each lane. It starts from one number, and then
/// `add(weights, x, quad)`, for quad = 0, 1, ..., adds the lane's four bytes times the four at
/// `x + 4 * quad`, which lie within ±127. Groups have 4 or 8 quads. With up to 7 `bits`, weights
/// are below 2^bits, and so the same as signed or unsigned bytes. With 8 they are a signed byte
/// plus `byte_zero`, which is 128 where the instruction takes them unsigned, and otherwise 0.
template <class I>
concept Integers =
    Vector<typename I::Floats> && std::same_as<typename I::Words, typename I::Floats::Bits> &&
    requires(typename I::Words words, typename I::Floats floats, const void *from, void *to,
             typename I::template Dot<4> dot, const int32_t *first, const int8_t *x) {
      I::tile_rows, I::tile_vectors, I::byte_zero;
      dot.start(first), dot.add(words, x, 0), words = dot.total();
      // A byte (loaded with its sign), an unsigned 16-bit number or a half for each lane. What is
      // stored fits.
      words = I::load_bytes(from), I::store_bytes(words, to);
      words = I::load_shorts(from), I::store_shorts(words, to);
      floats = I::load_halves(from), I::store_halves(floats, to);
      // Between floats and signed lanes; ties round to even.
      floats = I::to_floats(words), words = I::round(floats);
      // Each byte, which is below 16, replaced by that entry of a table of 16 bytes.
      words = I::look_up(from, words);
    };

/// An instruction set may also take two rows of x and two quads at once. `pair_quads` first puts
/// the two quads' weights into the order that it needs; `add` gets the number of the first.
template <class I>
concept MultipliesPairs = Integers<I> && requires(typename I::Words words, typename I::PairDot dot,
                                                  const int32_t *first, const int8_t *x) {
  I::pair_quads(words, words);
  dot.start(first, first), dot.add(words, words, x, x, 0), words = dot.total(1);
};

template <class T> [[gnu::always_inline]] inline T load_as(const void *from) {
  T value;
  __builtin_memcpy(static_cast<void *>(&value), from, sizeof value);
  return value;
}

template <class T> [[gnu::always_inline]] inline void store_as(T value, void *to) {
  __builtin_memcpy(to, &value, sizeof value);
}

} // namespace
} // namespace nntrainer
