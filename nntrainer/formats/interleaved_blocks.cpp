#include "nntrainer/formats/interleaved_blocks.h"

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"
#include "nntrainer/tensor/cpu_backend/blocks/group_factors.h"

#include <cstring>

namespace nntrainer {
namespace {

/// Turns two nibbles from two's complement into levels whose zero is 8.
constexpr uint8_t sign_bits = 0x88;

/// The same block of several rows. Their halves come first, field by field; their nibbles come
/// last, and take turns in runs of 8 bytes.
struct SuperBlock {
  const uint8_t *bytes;
  size_t rows;

  uint16_t half(size_t field, size_t row) const {
    uint16_t bits = 0;
    std::memcpy(&bits, bytes + 2 * (field * rows + row), sizeof bits);
    return bits;
  }

  template <class Block> void read_nibbles(size_t row, uint8_t flipped, Block &block) const {
    const uint8_t *runs = bytes + offsetof(Block, nibbles) * rows;
    for (size_t j = 0; j < sizeof block.nibbles; ++j)
      block.nibbles[j] = runs[8 * (j / 8 * rows + row) + j % 8] ^ flipped;
  }

  void read(size_t row, BlockQ4_0 &block) const {
    block.scale = half(0, row);
    read_nibbles(row, sign_bits, block);
  }

  void read(size_t row, BlockQ4_K &block) const {
    block.scale = half(0, row);
    block.min_scale = half(1, row);
    // The factors are transposed: each 12 bytes hold one group's, for all eight rows.
    GroupFactors groups;
    for (size_t g = 0; g < 8; ++g) {
      const auto of_rows = GroupFactors::read(bytes + offsetof(BlockQ4_K, factors) * rows + 12 * g);
      groups.factor[g] = of_rows.factor[row];
      groups.min[g] = of_rows.min[row];
    }
    groups.write(block.factors);
    read_nibbles(row, 0, block);
  }
};

template <class Block>
void read_blocks(const std::byte *stored, size_t rows, const Tensor &weight) {
  const size_t blocks = weight.size(1) / Block::elements;
  for (size_t row = 0; row < weight.size(0); ++row)
    for (size_t b = 0; b < blocks; ++b) {
      const std::byte *joined = stored + (row / rows * blocks + b) * rows * sizeof(Block);
      SuperBlock{reinterpret_cast<const uint8_t *>(joined), rows}.read(
          row % rows, weight.data<Block>()[row * blocks + b]);
    }
}

void check_matrix(const Tensor &weight) {
  const TypeTraits &traits = traits_of(weight.type());
  if (weight.rank() != 2 || !weight.is_contiguous() || weight.size(1) % traits.block_elements != 0)
    fail("a {} matrix needs contiguous rows that are multiples of {}, not {}", traits.name,
         traits.block_elements, weight.shape().text());
}

} // namespace

void read_interleaved(std::span<const std::byte> stored, size_t rows_together,
                      const Tensor &weight) {
  const std::string_view name = traits_of(weight.type()).name;
  const bool is_q4_0 =
      weight.type() == DataType::Q4_0 && (rows_together == 4 || rows_together == 8);
  if (!is_q4_0 && (weight.type() != DataType::Q4_K || rows_together != 8))
    fail("there is no layout {}x{}; there are q4_0x4, q4_0x8 and q4_kx8", name, rows_together);
  check_matrix(weight);
  if (weight.size(0) % rows_together != 0)
    fail("{}x{} needs a multiple of {} rows, not {}", name, rows_together, rows_together,
         weight.size(0));
  if (stored.size() != weight.bytes().size())
    fail("{} of {} takes {} bytes, not {}", name, weight.shape().text(), weight.bytes().size(),
         stored.size());
  (is_q4_0 ? read_blocks<BlockQ4_0> : read_blocks<BlockQ4_K>)(stored.data(), rows_together, weight);
}

void read_osv32(std::span<const std::byte> levels, std::span<const std::byte> scales, size_t group,
                const Tensor &weight) {
  if (weight.type() != DataType::Q4_0)
    fail("osv32 int4 is read as q4_0, not as {}", traits_of(weight.type()).name);
  if (group != 32 && group != 64 && group != 128)
    fail("osv32 int4 has groups of 32, 64 or 128, not {}", group);
  check_matrix(weight);
  const size_t n = weight.size(0), k = weight.size(1);
  const size_t padded_n = round_up(n, 32), padded_k = round_up(k, group);
  const size_t level_bytes = padded_n * padded_k / 2, scale_bytes = 2 * padded_n * padded_k / group;
  if (levels.size() != level_bytes || scales.size() != scale_bytes)
    fail(
        "osv32 int4 of {} in groups of {} takes {} bytes of levels and {} of scales, not {} and {}",
        weight.shape().text(), group, level_bytes, scale_bytes, levels.size(), scales.size());

  auto *block = weight.data<BlockQ4_0>();
  for (size_t row = 0; row < n; ++row) {
    const auto nibble = [&](size_t column) {
      const std::byte pair = levels[row / 32 * 16 * padded_k + column / 2 * 32 + row % 32];
      return std::to_integer<int>(pair) >> column % 2 * 4 & 15;
    };
    for (size_t first = 0; first < k; first += 32, ++block) {
      std::memcpy(block, &scales[2 * (first / group * padded_n + row)], sizeof block->scale);
      for (size_t j = 0; j < 16; ++j)
        block->nibbles[j] = (nibble(first + j) | nibble(first + j + 16) << 4) ^ sign_bits;
    }
  }
}

} // namespace nntrainer
