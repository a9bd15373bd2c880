#include "nntrainer/graph/arena.h"

#include "nntrainer/base/aligned_buffer.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace nntrainer {

size_t pack_arena(std::span<Block> blocks) {
  std::vector<Block *> by_size;
  for (Block &block : blocks) {
    block.bytes = round_up(block.bytes, buffer_alignment);
    by_size.push_back(&block);
  }
  std::ranges::stable_sort(by_size, std::greater{}, &Block::bytes);

  std::vector<Block> by_offset;
  size_t arena_bytes = 0;
  for (Block *block : by_size) {
    size_t free_from = 0, tightest = SIZE_MAX;
    for (const Block &other : by_offset) {
      if (other.last < block->first || block->last < other.first)
        continue;
      if (other.offset >= free_from + block->bytes && other.offset - free_from < tightest) {
        tightest = other.offset - free_from;
        block->offset = free_from;
      }
      free_from = std::max(free_from, other.offset + other.bytes);
    }
    if (tightest == SIZE_MAX)
      block->offset = free_from;
    arena_bytes = std::max(arena_bytes, block->offset + block->bytes);
    by_offset.insert(std::ranges::upper_bound(by_offset, block->offset, {}, &Block::offset),
                     *block);
  }
  return arena_bytes;
}

} // namespace nntrainer
