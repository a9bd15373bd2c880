#pragma once

#include "nntrainer/graph/arena.h"
#include "nntrainer/graph/plan.h"

namespace nntrainer {

/// Gives every buffer of the arena its offset. With `reuse`, views and in-place results join their
/// sources, and buffers that are never alive together share memory.
void plan_memory(Plan &plan, bool reuse);

/// The pieces of memory that `plan_memory` would place.
std::vector<Block> arena_blocks(Plan plan, bool reuse);

} // namespace nntrainer
