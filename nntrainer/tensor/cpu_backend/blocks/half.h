#pragma once

#include <bit>
#include <cstdint>

// IEEE binary16 in integer arithmetic, which is the same on every CPU and with denormals flushed.
namespace nntrainer {

inline float from_half(uint16_t half) {
  const uint32_t sign = (half & 0x8000u) << 16, magnitude = half & 0x7fffu;
  uint32_t bits = (magnitude << 13) + ((127 - 15) << 23);
  if (magnitude >= 0x7c00)
    bits |= 0x7f800000;
  else if (magnitude < 0x400)
    bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f);
  return std::bit_cast<float>(sign | bits);
}

/// Rounds to nearest, ties to even.
inline uint16_t to_half(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & 0x7fffffff;
  if (magnitude > 0x7f800000)
    return sign | 0x7e00;
  if (magnitude >= std::bit_cast<uint32_t>(65520.f))
    return sign | 0x7c00;
  // Floats just above one half are as far apart as subnormal halves, so the sum does the rounding.
  if (magnitude < std::bit_cast<uint32_t>(0x1p-14f))
    return sign | (std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) & 0x7ff);
  return sign | (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

inline bool is_finite_half(uint16_t half) { return (half & 0x7c00) != 0x7c00; }

} // namespace nntrainer
