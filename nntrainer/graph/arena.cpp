#include "nntrainer/graph/arena.h"

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/graph/occupancy.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace nntrainer {
namespace {

/// The same blocks, with time counted in the moments at which any begins. Two that live together
/// do so at one of those.
std::vector<Block> in_fewest_times(std::span<const Block> blocks) {
  std::vector<size_t> starts(blocks.size());
  std::ranges::transform(blocks, starts.begin(), &Block::first);
  std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  std::vector<Block> result{blocks.begin(), blocks.end()};
  for (Block &block : result)
    for (size_t *time : {&block.first, &block.last})
      *time = std::ranges::upper_bound(starts, *time) - starts.begin() - 1;
  return result;
}

/// Puts each block in turn into the lowest gap that holds it, and returns the size of the arena.
size_t place(std::span<Block> blocks, std::span<const size_t> order, Occupancy &occupancy) {
  occupancy.clear();
  size_t arena_bytes = 0;
  for (size_t index : order) {
    Block &block = blocks[index];
    block.offset = occupancy.place(block);
    arena_bytes = std::max(arena_bytes, block.offset + block.bytes);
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
  // Among many blocks, rounds are slow and gain little.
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
  std::vector<Block> tried = in_fewest_times(blocks);
  Occupancy occupancy{tried.empty() ? 0 : std::ranges::max(tried, {}, &Block::last).last + 1};
  for (size_t round = 0; round < 2 * rounds && best > good_enough; ++round) {
    Ranking &ranking = rankings[round % 2];
    std::ranges::stable_sort(ranking.order, std::greater{},
                             [&](size_t index) { return ranking.urgency[index]; });
    if (const size_t bytes = place(tried, ranking.order, occupancy); bytes < best) {
      best = bytes;
      for (size_t index = 0; index < blocks.size(); ++index)
        blocks[index].offset = tried[index].offset;
    }
    for (size_t index = 0; index < tried.size(); ++index)
      if (tried[index].offset + tried[index].bytes > good_enough)
        ranking.urgency[index] *= 1.7;
  }
  return best;
}

} // namespace nntrainer
