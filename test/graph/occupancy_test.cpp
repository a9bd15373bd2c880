#include "nntrainer/graph/occupancy.h"

#include "nntrainer/base/random.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace nntrainer::test {
namespace {

size_t lowest_gap(const std::vector<Block> &placed, Block block) {
  const auto overlaps = [&](const Block &other) {
    return block.first <= other.last && other.first <= block.last &&
           block.offset < other.offset + other.bytes && other.offset < block.offset + block.bytes;
  };
  while (std::ranges::any_of(placed, overlaps))
    ++block.offset;
  return block.offset;
}

TEST(Occupancy, GivesEachBlockTheLowestGapThatHoldsIt) {
  for (size_t times = 1; times < 40; ++times) {
    Random random{times};
    Occupancy occupancy{times};
    for (int round = 0; round < 2; ++round) {
      occupancy.clear();
      std::vector<Block> placed;
      while (placed.size() < 50) {
        const size_t first = random.below(times);
        Block block{1 + random.below(6), first, first + random.below(times - first)};
        const size_t expected = lowest_gap(placed, block);
        block.offset = occupancy.place(block);
        ASSERT_EQ(block.offset, expected) << times << " times";
        placed.push_back(block);
      }
    }
  }
}

} // namespace
} // namespace nntrainer::test
