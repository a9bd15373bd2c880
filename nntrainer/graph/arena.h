#pragma once

#include <cstddef>
#include <span>

namespace nntrainer {

/// Memory that is needed from the time `first` to the time `last`, both included.
struct Block {
  size_t bytes;
  size_t first, last;
  size_t offset = 0;
};

/// Sets aligned offsets at which blocks that live together never overlap, and returns the size of
/// the arena. The largest go first, each into the tightest gap that holds it.
size_t pack_arena(std::span<Block> blocks);

} // namespace nntrainer
