#pragma once

#include "nntrainer/graph/plan.h"

namespace nntrainer {

/// The time of a layer's forward pass, guessed from what it declared. The unit is the time that
/// reading or writing one byte takes.
double forward_cost(const Node &node);

/// The same for all the layers' passes in a plan.
double plan_cost(const Graph &graph, const Plan &plan);

/// A norm, an activation, a gate, a sum: whatever works in place and in one pass over memory, which
/// a norm with statistics of the whole batch does not.
bool is_nearly_free(const Node &node);

} // namespace nntrainer
