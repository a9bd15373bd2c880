#include "nntrainer/tensor/cpu_backend/blocks/codec.h"
#include "nntrainer/tensor/cpu_backend/blocks/group_factors.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"

#include <cmath>

// `__restrict` lets the loops be vectorised: bytes could otherwise alias the floats.
namespace nntrainer {
namespace {

/// y[e] = value(e, nibble of element e), for the 32 nibbles of Q4_0 and its relatives.
template <class Value> void from_nibbles(const uint8_t *nibbles, float *__restrict y, Value value) {
  for (int e = 0; e < 16; ++e) {
    y[e] = value(e, nibbles[e] & 15);
    y[e + 16] = value(e + 16, nibbles[e] >> 4);
  }
}

int with_fifth_bit(int nibble, uint32_t bits, size_t position) {
  return nibble | static_cast<int>(bits >> position & 1) << 4;
}

template <class Block> void from_bytes(const Block &block, float scale, float *__restrict y) {
  for (size_t e = 0; e < Block::elements; ++e)
    y[e] = scale * block.levels[e];
}

template <class Block> void from_groups_with_mins(const Block &block, float *__restrict y) {
  const auto groups = GroupFactors::read(block.factors);
  for (size_t g = 0; g < 8; ++g) {
    const float scale = from_half(block.scale) * groups.factor[g];
    const float min = from_half(block.min_scale) * groups.min[g];
    for (size_t l = 0; l < 32; ++l) {
      int level = block.nibbles[g / 2 * 32 + l] >> g % 2 * 4 & 15;
      if constexpr (requires { block.fifth_bits; })
        level = with_fifth_bit(level, block.fifth_bits[l], g);
      y[32 * g + l] = scale * level - min;
    }
  }
}

} // namespace

void dequantize(const BlockQ8_0 &block, float *y) { from_bytes(block, from_half(block.scale), y); }

void dequantize(const BlockQ8_K &block, float *y) { from_bytes(block, block.scale, y); }

void dequantize(const BlockQ4_0 &block, float *y) {
  const float scale = from_half(block.scale);
  from_nibbles(block.nibbles, y, [&](int, int level) { return scale * (level - 8); });
}

void dequantize(const BlockQ4_1 &block, float *y) {
  const float scale = from_half(block.scale), offset = from_half(block.offset);
  from_nibbles(block.nibbles, y, [&](int, int level) { return scale * level + offset; });
}

void dequantize(const BlockQ5_0 &block, float *y) {
  const float scale = from_half(block.scale);
  from_nibbles(block.nibbles, y, [&](int e, int nibble) {
    return scale * (with_fifth_bit(nibble, block.fifth_bits, e) - 16);
  });
}

void dequantize(const BlockQ5_1 &block, float *y) {
  const float scale = from_half(block.scale), offset = from_half(block.offset);
  from_nibbles(block.nibbles, y, [&](int e, int nibble) {
    return scale * with_fifth_bit(nibble, block.fifth_bits, e) + offset;
  });
}

void dequantize(const BlockMXFP4 &block, float *y) {
  const float scale = std::ldexp(1.f, block.exponent - 128);
  from_nibbles(block.nibbles, y,
               [&](int, int level) { return scale * BlockMXFP4::doubled[level]; });
}

void dequantize(const BlockQ4_K &block, float *y) { from_groups_with_mins(block, y); }

void dequantize(const BlockQ5_K &block, float *y) { from_groups_with_mins(block, y); }

void dequantize(const BlockQ6_K &block, float *__restrict y) {
  for (size_t g = 0; g < 16; ++g) {
    const float scale = from_half(block.scale) * block.factors[g];
    const size_t a = g / 8, t = g / 2 % 4, first = g % 2 * 16;
    const uint8_t *nibbles = block.nibbles + 64 * a + 32 * (t % 2) + first;
    const uint8_t *pairs = block.pairs + 32 * a + first;
    for (size_t l = 0; l < 16; ++l)
      y[16 * g + l] =
          scale * (((nibbles[l] >> t / 2 * 4 & 15) | (pairs[l] >> 2 * t & 3) << 4) - 32);
  }
}

} // namespace nntrainer
