#include "nntrainer/graph/arena.h"

#include "nntrainer/base/aligned_buffer.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace nntrainer {
namespace {

/// Puts each block in turn into the lowest gap that holds it, and returns the size of the arena.
size_t place(std::span<Block> blocks, std::span<const size_t> order) {
  std::vector<Block> by_offset;
  size_t arena_bytes = 0;
  for (size_t index : order) {
    Block &block = blocks[index];
    block.offset = 0;
    for (const Block &other : by_offset) {
      if (other.offset >= block.offset + block.bytes)
        break;
      if (other.first <= block.last && block.first <= other.last)
        block.offset = std::max(block.offset, other.offset + other.bytes);
    }
    arena_bytes = std::max(arena_bytes, block.offset + block.bytes);
    by_offset.insert(std::ranges::upper_bound(by_offset, block.offset, {}, &Block::offset), block);
  }
  return arena_bytes;
}

} // namespace

std::vector<size_t> live_bytes(std::span<const Block> blocks) {
  std::vector<size_t> live(1);
  for (const Block &block : blocks) {
    live.resize(std::max(live.size(), block.last + 2));
    live[block.first] += round_up(block.bytes, buffer_alignment);
    live[block.last + 1] -= round_up(block.bytes, buffer_alignment);
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return live;
}

size_t largest_live_set(std::span<const Block> blocks) {
  return std::ranges::max(live_bytes(blocks));
}

// The largest blocks go first, or else the longest-lived. Those that end up too high move forward
// in the order for the next round.
size_t pack_arena(std::span<Block> blocks) {
  for (Block &block : blocks)
    block.bytes = round_up(block.bytes, buffer_alignment);
  const size_t least = largest_live_set(blocks), good_enough = least + least / 50;
  // A round takes the square of the number of blocks.
  const size_t rounds =
      std::clamp<size_t>(20'000'000 / (blocks.size() * blocks.size() + 1), 2, 200);

  struct Ranking {
    std::vector<double> urgency;
    std::vector<size_t> order;
  } rankings[2];
  for (size_t index = 0; const Block &block : blocks) {
    rankings[0].urgency.push_back(static_cast<double>(block.bytes));
    rankings[1].urgency.push_back(static_cast<double>(block.last - block.first + 1));
    for (Ranking &ranking : rankings)
      ranking.order.push_back(index);
    ++index;
  }

  size_t best = SIZE_MAX;
  std::vector<Block> tried{blocks.begin(), blocks.end()};
  for (size_t round = 0; round < 2 * rounds && best > good_enough; ++round) {
    Ranking &ranking = rankings[round % 2];
    std::ranges::stable_sort(ranking.order, std::greater{},
                             [&](size_t index) { return ranking.urgency[index]; });
    if (const size_t bytes = place(tried, ranking.order); bytes < best) {
      best = bytes;
      std::ranges::copy(tried, blocks.begin());
    }
    for (size_t index = 0; index < tried.size(); ++index)
      if (tried[index].offset + tried[index].bytes > good_enough)
        ranking.urgency[index] *= 1.7;
  }
  return best;
}

} // namespace nntrainer
