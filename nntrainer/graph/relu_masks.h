#pragma once

#include "nntrainer/graph/plan.h"

namespace nntrainer {

/// Where the backward pass needs a ReLU's output for that ReLU alone, a mask of bits takes its
/// place. `plan` has tasks and buffers, and no places yet.
void mask_relus(const Graph &graph, Plan &plan);

} // namespace nntrainer
