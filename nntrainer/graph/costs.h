#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// The time of a layer's forward pass, guessed from what it declared. The unit is the time that
/// reading or writing one byte takes.
double forward_cost(const Node &node);

/// A norm, an activation, a gate, a sum: whatever works element by element, and so in place.
bool is_nearly_free(const Node &node);

} // namespace nntrainer
