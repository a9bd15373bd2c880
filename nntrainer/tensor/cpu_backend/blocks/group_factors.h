#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// The two 6-bit numbers of each group of Q4_K and Q5_K, which share 12 bytes.
///
/// Bytes 0 to 3 hold the first four factors and bytes 4 to 7 the first four mins. The other four of
/// each have their low nibbles in bytes 8 to 11, and their top two bits above the first four's.
struct GroupFactors {
  std::array<uint8_t, 8> factor{}, min{};

  static GroupFactors read(const uint8_t *bytes) {
    GroupFactors groups;
    for (size_t g = 0; g < 4; ++g) {
      groups.factor[g] = bytes[g] & 63;
      groups.min[g] = bytes[g + 4] & 63;
      groups.factor[g + 4] = (bytes[g + 8] & 15) | (bytes[g] >> 6) << 4;
      groups.min[g + 4] = bytes[g + 8] >> 4 | (bytes[g + 4] >> 6) << 4;
    }
    return groups;
  }

  void write(uint8_t *bytes) const {
    for (size_t g = 0; g < 4; ++g) {
      bytes[g] = factor[g] | (factor[g + 4] >> 4) << 6;
      bytes[g + 4] = min[g] | (min[g + 4] >> 4) << 6;
      bytes[g + 8] = (factor[g + 4] & 15) | (min[g + 4] & 15) << 4;
    }
  }
};

} // namespace nntrainer
