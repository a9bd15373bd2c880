#pragma once

#include "nntrainer/graph/pruning.h"

namespace nntrainer {

/// For each node, the activation node that it applies as its epilogue, or none. The activation's
/// backward pass stays its own, so they fuse only if nobody needs the value between them.
std::vector<size_t> fuse_activations(const Graph &graph, const Pruning &pruning);

/// For each node, the norm that it folds into its epilogue, or none. In training that must be a
/// frozen one, whose backward pass needs nothing of its forward pass.
std::vector<size_t> fold_norms(const Graph &graph, bool training);

/// For each edge, the node that reads it; none if there is not exactly one reader.
std::vector<size_t> only_readers(const Graph &graph);

} // namespace nntrainer
