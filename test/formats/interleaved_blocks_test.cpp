#include "nntrainer/formats/interleaved_blocks.h"

#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"
#include "test/formats/interleave.h"
#include "test/support/errors.h"
#include "test/tensor/quantized_support.h"

namespace nntrainer::test {
namespace {

using enum DataType;

std::span<const std::byte> view(const Bytes &bytes) { return std::as_bytes(std::span{bytes}); }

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
