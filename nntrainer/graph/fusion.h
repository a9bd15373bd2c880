#pragma once

#include "nntrainer/graph/pruning.h"

namespace nntrainer {

/// For each node, the activation node that it applies as its epilogue, or none. The activation's
/// backward pass stays its own, so they fuse only if nobody needs the value between them.
std::vector<size_t> fuse_activations(const Graph &graph, const Pruning &pruning);

/// For inference: for each node, the norm that it folds into its epilogue, or none.
std::vector<size_t> fold_norms(const Graph &graph);

/// For each edge, the node that reads it; none if there is not exactly one reader.
std::vector<size_t> only_readers(const Graph &graph);

} // namespace nntrainer
