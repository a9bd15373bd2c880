#include "nntrainer/formats/interleaved_blocks.h"

#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"
#include "test/support/errors.h"
#include "test/tensor/quantized_support.h"

#include <array>

namespace nntrainer::test {
namespace {

using enum DataType;
using Bytes = std::vector<uint8_t>;

std::span<const std::byte> view(const Bytes &bytes) { return std::as_bytes(std::span{bytes}); }

/// Number j of the eight 6-bit factors, or with `which` = 4 of the mins, in 12 bytes of Q4_K.
int six_bits(const uint8_t *bytes, size_t j, size_t which) {
  if (j < 4)
    return bytes[j + which] & 63;
  return (bytes[j + 4] >> which & 15) | bytes[j - 4 + which] >> 6 << 4;
}

/// Appends the 12 bytes of one group of q4_Kx8.
void append_factors(Bytes &stored, const std::vector<const uint8_t *> &blocks, size_t group) {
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
Bytes interleaved(const Tensor &plain, size_t rows) {
  const bool is_k = plain.type() == Q4_K;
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

TEST(InterleavedBlocks, GiveThePlainBlocksBack) {
  for (auto [type, rows] : {std::pair{Q4_0, 4}, {Q4_0, 8}, {Q4_K, 8}}) {
    const Shape shape{24, 768};
    const Stored plain = random_blocks(type, shape, 1), read{type, shape};
    read_interleaved(view(interleaved(plain.tensor, rows)), rows, read.tensor);
    EXPECT_TRUE(read.bytes() == plain.bytes()) << traits_of(type).name << 'x' << rows;
  }
}

TEST(InterleavedBlocks, Osv32KeepsEveryValue) {
  Cpu cpu{1};
  Random random{1};
  // Rows past the first 32, and a last group that is not full, show a wrong padding.
  constexpr size_t n = 37, k = 160, padded_n = 64;
  for (size_t group : {32, 64, 128}) {
    const size_t padded_k = round_up(k, group);
    Bytes levels(padded_n * padded_k / 2);
    std::vector<uint16_t> scales(padded_n * padded_k / group);
    for (uint16_t &scale : scales)
      scale = to_half(random.uniform());
    std::vector<float> expected;
    for (size_t row = 0; row < n; ++row)
      for (size_t column = 0; column < k; ++column) {
        const int level = static_cast<int>(random.below(16)) - 8;
        levels[row / 32 * 16 * padded_k + column / 2 * 32 + row % 32] |= (level & 15)
                                                                         << column % 2 * 4;
        expected.push_back(level * from_half(scales[column / group * padded_n + row]));
      }
    const Stored read{Q4_0, {n, k}};
    read_osv32(view(levels), std::as_bytes(std::span{scales}), group, read.tensor);
    EXPECT_TRUE(dequantized(cpu, read.tensor) == expected) << "groups of " << group;
  }
}

TEST(InterleavedBlocks, RefuseSizesThatDoNotFit) {
  Bytes memory(4096);
  const auto blocks = [&](size_t size, size_t rows, DataType type, const Shape &shape) {
    return [=, &memory] {
      read_interleaved(view(Bytes(size)), rows, {memory.data(), shape, type});
    };
  };
  EXPECT_TRUE(fails_with(blocks(1152, 4, Q4_K, {8, 256}), {"no layout q4_kx4"}));
  EXPECT_TRUE(fails_with(blocks(272, 8, Q8_0, {8, 32}), {"no layout q8_0x8"}));
  EXPECT_TRUE(fails_with(blocks(144, 8, Q4_0, {8, 40}), {"multiples of 32", "8:40"}));
  EXPECT_TRUE(fails_with(blocks(216, 8, Q4_0, {12, 32}), {"multiple of 8 rows, not 12"}));
  EXPECT_TRUE(fails_with(blocks(143, 8, Q4_0, {8, 32}), {"144 bytes, not 143"}));

  const auto osv32 = [&](size_t size, size_t group, DataType type) {
    return [=, &memory] {
      read_osv32(view(Bytes(size)), view(Bytes(64)), group, {memory.data(), {8, 32}, type});
    };
  };
  EXPECT_TRUE(fails_with(osv32(512, 32, Q8_0), {"read as q4_0"}));
  EXPECT_TRUE(fails_with(osv32(512, 0, Q4_0), {"32, 64 or 128, not 0"}));
  EXPECT_TRUE(fails_with(osv32(512, 64, Q4_0), {"1024 bytes of levels", "not 512"}));
}

} // namespace
} // namespace nntrainer::test
