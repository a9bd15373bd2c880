#pragma once

#include <cstddef>
#include <cstdint>

// The quantised blocks of ggml, byte for byte. They may lie at any address. Every `uint16_t` holds
// the bits of a half.
namespace nntrainer {

#pragma pack(push, 1)

/// scale * level.
struct BlockQ8_0 {
  static constexpr size_t elements = 32;
  uint16_t scale;
  int8_t levels[32];
};

/// scale * (level - 8). Byte j has element j in its low nibble and element j + 16 in its high one.
struct BlockQ4_0 {
  static constexpr size_t elements = 32;
  uint16_t scale;
  uint8_t nibbles[16];
};

/// scale * level + offset, with the nibbles of Q4_0.
struct BlockQ4_1 {
  static constexpr size_t elements = 32;
  uint16_t scale, offset;
  uint8_t nibbles[16];
};

/// scale * (level - 16), with the nibbles of Q4_0. Bit e of `fifth_bits` belongs to element e.
struct BlockQ5_0 {
  static constexpr size_t elements = 32;
  uint16_t scale;
  uint32_t fifth_bits;
  uint8_t nibbles[16];
};

/// scale * level + offset, with the levels of Q5_0.
struct BlockQ5_1 {
  static constexpr size_t elements = 32;
  uint16_t scale, offset;
  uint32_t fifth_bits;
  uint8_t nibbles[16];
};

/// 2^(exponent - 128) * doubled[level], with the nibbles of Q4_0.
struct BlockMXFP4 {
  static constexpr size_t elements = 32;
  /// Twice the values of a float with a sign, two bits of exponent and one of fraction.
  static constexpr int8_t doubled[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  uint8_t exponent;
  uint8_t nibbles[16];
};

/// scale * factor * level - min_scale * min, for 8 groups of 32 with a `GroupFactors` each. Every
/// 32 bytes of `nibbles` hold one group in their low halves and the next in their high ones.
struct BlockQ4_K {
  static constexpr size_t elements = 256;
  uint16_t scale, min_scale;
  uint8_t factors[12];
  uint8_t nibbles[128];
};

/// Q4_K with a fifth bit: that of element l of group g is bit g of `fifth_bits[l]`.
struct BlockQ5_K {
  static constexpr size_t elements = 256;
  uint16_t scale, min_scale;
  uint8_t factors[12];
  uint8_t fifth_bits[32];
  uint8_t nibbles[128];
};

/// scale * factor * (level - 32), for 16 groups of 16. Element 128a + 32t + l has its low four bits
/// in nibble t / 2 of `nibbles[64a + 32(t % 2) + l]`, and the rest in pair t of `pairs[32a + l]`.
struct BlockQ6_K {
  static constexpr size_t elements = 256;
  uint8_t nibbles[128];
  uint8_t pairs[64];
  int8_t factors[16];
  uint16_t scale;
};

/// scale * level, with the sum of each 16 levels.
struct BlockQ8_K {
  static constexpr size_t elements = 256;
  float scale;
  int8_t levels[256];
  int16_t sums[16];
};

#pragma pack(pop)

} // namespace nntrainer
