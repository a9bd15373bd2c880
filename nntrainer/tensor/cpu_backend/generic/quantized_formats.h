#pragma once

#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"
#include "nntrainer/tensor/cpu_backend/generic/integers.h"
#include "nntrainer/tensor/cpu_backend/quantized.h"

// How to read each quantised type from a panel. A block is one or more groups, in which
//
//     weight = scale * (level - zero) + offset.
//
// A format gives `levels(lanes, group, quad)`, with the group's elements 4 * quad and up in the
// bytes of each lane, `scale(lanes, group)` and, if it has one, `offset(lanes, group)`.
namespace nntrainer {
namespace {

/// One block of a panel, for the vector of rows that starts at `row`. Offsets are those in a plain
/// block.
template <Integers I> struct Lanes {
  const std::byte *block;
  size_t row;

  const std::byte *piece(size_t offset, size_t size) const {
    return block + offset * panel_rows + row * size;
  }
  auto word(size_t offset) const { return load_as<typename I::Words>(piece(offset, 4)); }
  auto half(size_t offset) const { return I::load_halves(piece(offset, 2)); }
  /// With its sign.
  auto byte(size_t offset) const { return I::load_bytes(piece(offset, 1)); }
};

/// Times a byte, that byte four times.
constexpr uint32_t each_byte = 0x01010101;

template <Integers Isa, class Block, size_t group_size, int level_bits> struct Format {
  using I = Isa;
  static constexpr size_t elements = Block::elements, bytes = sizeof(Block);
  static constexpr size_t group_elements = group_size, groups = elements / group_size;
  static constexpr int bits = level_bits;
};

template <class F>
concept HasOffset = requires(Lanes<typename F::I> lanes) { F::offset(lanes, 0); };

template <Integers I> struct FormatQ8_0 : Format<I, BlockQ8_0, 32, 8> {
  static constexpr BlockField fields[3] = {{2, 1}, {4, 8}};
  static constexpr int zero = I::byte_zero;

  static auto levels(Lanes<I> lanes, size_t, size_t quad) {
    return lanes.word(offsetof(BlockQ8_0, levels) + 4 * quad) ^ (I::byte_zero * each_byte);
  }
  static auto scale(Lanes<I> lanes, size_t) { return lanes.half(offsetof(BlockQ8_0, scale)); }
};

template <class Block, Integers I> auto nibbles_of_32(Lanes<I> lanes, size_t quad) {
  return lanes.word(offsetof(Block, nibbles) + quad % 4 * 4) >> quad / 4 * 4 & 15 * each_byte;
}

/// Q4_0, Q4_1, Q5_0 and Q5_1.
template <Integers I, class Block, int bits> struct FormatOf32 : Format<I, Block, 32, bits> {
  static constexpr bool has_offset = requires(Block block) { block.offset; };
  static constexpr BlockField fields[3] = {{2, 1 + has_offset}, {4, bits}};
  static constexpr int zero = has_offset ? 0 : 1 << (bits - 1);

  static auto levels(Lanes<I> lanes, size_t, size_t quad) {
    auto levels = nibbles_of_32<Block>(lanes, quad);
    // The product moves bit i of the quad to bit 4 of byte i.
    if constexpr (bits == 5)
      levels |= (lanes.word(offsetof(Block, fifth_bits)) >> 4 * quad & 15u) * 0x02040810u &
                16 * each_byte;
    return levels;
  }
  static auto scale(Lanes<I> lanes, size_t) { return lanes.half(offsetof(Block, scale)); }
  static auto offset(Lanes<I> lanes, size_t)
    requires has_offset
  {
    return lanes.half(offsetof(Block, offset));
  }
};

template <Integers I> struct FormatMXFP4 : Format<I, BlockMXFP4, 32, 5> {
  static constexpr BlockField fields[3] = {{1, 1}, {4, 4}};
  static constexpr int zero = 12;

  static auto levels(Lanes<I> lanes, size_t, size_t quad) {
    static constexpr uint8_t doubled_plus_zero[16] = {12, 13, 14, 15, 16, 18, 20, 24,
                                                      12, 11, 10, 9,  8,  6,  4,  0};
    return I::look_up(doubled_plus_zero, nibbles_of_32<BlockMXFP4>(lanes, quad));
  }
  /// The two least scales are denormal, and count as zero like all denormals in a product.
  static auto scale(Lanes<I> lanes, size_t) {
    const auto exponent = lanes.byte(offsetof(BlockMXFP4, exponent)) & 255u;
    return from_bits<typename I::Floats>((exponent == 0u ? exponent : exponent - 1u) << 23);
  }
};

/// Q4_K and Q5_K.
template <Integers I, class Block, int bits> struct FormatWithMins : Format<I, Block, 32, bits> {
  static constexpr BlockField fields[3] = {{2, 2}, {4, 3 + 8 * bits}};
  static constexpr int zero = 0;

  static auto levels(Lanes<I> lanes, size_t group, size_t quad) {
    const auto nibbles = lanes.word(offsetof(Block, nibbles) + group / 2 * 32 + 4 * quad);
    auto levels = nibbles >> group % 2 * 4 & 15 * each_byte;
    if constexpr (bits == 5)
      levels |= (lanes.word(offsetof(Block, fifth_bits) + 4 * quad) >> group & each_byte) << 4;
    return levels;
  }
  static auto scale(Lanes<I> lanes, size_t group) {
    return lanes.half(offsetof(Block, scale)) * factor(lanes, group, 0);
  }
  static auto offset(Lanes<I> lanes, size_t group) {
    return lanes.half(offsetof(Block, min_scale)) * -1.f * factor(lanes, group, 4);
  }

private:
  /// See `GroupFactors`: `which` is 0 for a factor and 4 for a min.
  static auto factor(Lanes<I> lanes, size_t group, size_t which) {
    constexpr size_t start = offsetof(Block, factors);
    const size_t shift = group % 4 * 8;
    const auto first = lanes.word(start + which) >> shift;
    if (group < 4)
      return I::to_floats(first & 63u);
    return I::to_floats((lanes.word(start + 8) >> (shift + which) & 15u) | (first >> 2 & 48u));
  }
};

template <Integers I> struct FormatQ6_K : Format<I, BlockQ6_K, 16, 6> {
  static constexpr BlockField fields[3] = {{4, 48}, {1, 16}, {2, 1}};
  static constexpr int zero = 32;

  static auto levels(Lanes<I> lanes, size_t group, size_t quad) {
    const size_t a = group / 8, t = group / 2 % 4, l = group % 2 * 16 + 4 * quad;
    const auto nibbles = lanes.word(offsetof(BlockQ6_K, nibbles) + 64 * a + t % 2 * 32 + l);
    const auto pairs = lanes.word(offsetof(BlockQ6_K, pairs) + 32 * a + l);
    return (nibbles >> t / 2 * 4 & 15 * each_byte) | (pairs >> 2 * t << 4 & 48 * each_byte);
  }
  static auto scale(Lanes<I> lanes, size_t group) {
    return lanes.half(offsetof(BlockQ6_K, scale)) *
           I::to_floats(lanes.byte(offsetof(BlockQ6_K, factors) + group));
  }
};

/// The blocks of F with a byte for each level and a float for each scale and offset, which is what
/// a product of many rows makes of them first.
template <class F> struct Unpacked : F {
  using I = typename F::I;
  static constexpr size_t group_bytes = F::group_elements + (HasOffset<F> ? 8 : 4);
  static constexpr size_t bytes = F::groups * group_bytes;

  static auto levels(Lanes<I> lanes, size_t group, size_t quad) {
    return lanes.word(group * group_bytes + 4 * quad);
  }
  static auto scale(Lanes<I> lanes, size_t group) {
    return from_bits<typename I::Floats>(levels(lanes, group, quads));
  }
  static auto offset(Lanes<I> lanes, size_t group)
    requires HasOffset<F>
  {
    return from_bits<typename I::Floats>(levels(lanes, group, quads + 1));
  }

  /// Writes one group for the vector of rows that starts at `row`.
  static void store_group(const auto &levels, typename I::Floats scale, std::byte *to, size_t row) {
    unrolled<quads / 2>([&](size_t pair) {
      auto first = levels(2 * pair), second = levels(2 * pair + 1);
      if constexpr (MultipliesPairs<I>)
        I::pair_quads(first, second);
      store_as(first, place(to, 2 * pair, row));
      store_as(second, place(to, 2 * pair + 1, row));
    });
    store_as(scale, place(to, quads, row));
  }

  [[gnu::flatten]] static void from(const std::byte *block, std::byte *to) {
    for (size_t group = 0; group < F::groups; ++group, to += group_bytes * panel_rows)
      for (size_t row = 0; row < panel_rows; row += I::Floats::width) {
        const Lanes<I> lanes{block, row};
        store_group([&](size_t quad) { return F::levels(lanes, group, quad); },
                    F::scale(lanes, group), to, row);
        if constexpr (HasOffset<F>)
          store_as(F::offset(lanes, group), place(to, quads + 1, row));
      }
  }

private:
  static std::byte *place(std::byte *group, size_t word, size_t row) {
    return group + 4 * (word * panel_rows + row);
  }

  static constexpr size_t quads = F::group_elements / 4;
};

} // namespace
} // namespace nntrainer
