#pragma once

#include "nntrainer/tensor/tensor.h"

#include <array>
#include <vector>

namespace nntrainer::test {

using Bytes = std::vector<uint8_t>;

/// Number j of the eight 6-bit factors, or with `which` = 4 of the mins, in 12 bytes of Q4_K.
inline int six_bits(const uint8_t *bytes, size_t j, size_t which) {
  if (j < 4)
    return bytes[j + which] & 63;
  return (bytes[j + 4] >> which & 15) | bytes[j - 4 + which] >> 6 << 4;
}

/// Appends the 12 bytes of one group of q4_Kx8.
inline void append_factors(Bytes &stored, const std::vector<const uint8_t *> &blocks,
                           size_t group) {
  std::array<uint8_t, 12> run{};
  for (size_t which : {0, 4})
    for (size_t r = 0; r < 4; ++r) {
      const int first = six_bits(blocks[r] + 4, group, which);
      const int second = six_bits(blocks[r + 4] + 4, group, which);
      run[r + which] = first | second >> 4 << 6;
      run[r + 8] |= (second & 15) << which;
    }
  stored.insert(stored.end(), run.begin(), run.end());
}

/// Writes a matrix as nntrainer does.
inline Bytes interleaved(const Tensor &plain, size_t rows) {
  const bool is_k = plain.type() == DataType::Q4_K;
  const size_t size = is_k ? 144 : 18, row_bytes = bytes_of(plain.type(), plain.size(1));
  Bytes stored;
  for (size_t first = 0; first < plain.size(0); first += rows)
    for (size_t at = 0; at < row_bytes; at += size) {
      std::vector<const uint8_t *> blocks(rows);
      for (size_t r = 0; r < rows; ++r)
        blocks[r] = plain.data<uint8_t>() + (first + r) * row_bytes + at;
      const auto take_turns = [&](size_t offset, size_t count, uint8_t mask) {
        for (const uint8_t *block : blocks)
          for (size_t j = 0; j < count; ++j)
            stored.push_back(block[offset + j] ^ mask);
      };
      take_turns(0, 2, 0);
      if (is_k) {
        take_turns(2, 2, 0);
        for (size_t group = 0; group < 8; ++group)
          append_factors(stored, blocks, group);
      }
      for (size_t offset = is_k ? 16 : 2; offset < size; offset += 8)
        take_turns(offset, 8, is_k ? 0 : 0x88);
    }
  return stored;
}

} // namespace nntrainer::test
