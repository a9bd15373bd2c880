#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// All that a run allocates: weights, optimizer state, the arena, workspaces and batches.
size_t planned_bytes(const Model &model, bool training);

} // namespace nntrainer
