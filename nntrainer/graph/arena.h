#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nntrainer {

/// Memory that is needed from the time `first` to the time `last`, both included.
struct Block {
  size_t bytes;
  size_t first, last;
  size_t offset = 0;
};

/// For each time up to the last, the aligned sizes of the blocks that are alive.
std::vector<size_t> live_bytes(std::span<const Block> blocks);
/// No arena can be smaller.
size_t largest_live_set(std::span<const Block> blocks);

/// Sets aligned offsets at which blocks that live together never overlap, and returns the size of
/// the arena.
size_t pack_arena(std::span<Block> blocks);

} // namespace nntrainer
