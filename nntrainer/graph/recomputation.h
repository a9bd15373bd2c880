#pragma once

#include "nntrainer/graph/plan.h"

namespace nntrainer {

/// Chooses which values of the forward pass to store and which to recompute, as `options` ask, and
/// gives the finished plan. `plain` has tasks and buffers, and no places yet.
Plan plan_recomputation(const Graph &graph, const Plan &plain, const PlanOptions &options);

} // namespace nntrainer
