#pragma once

#include "nntrainer/graph/pruning.h"

namespace nntrainer {

/// For each node, the activation node that it applies as its epilogue, or none. The activation's
/// backward pass stays its own, so they fuse only if nobody needs the value between them.
std::vector<size_t> fuse_activations(const Graph &graph, const Pruning &pruning);

} // namespace nntrainer
