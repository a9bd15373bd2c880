#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// Puts `terminals` in the order of `names`, the value of `key` in the model's section. No names
/// leave the order as it is.
void order_terminals(std::vector<Terminal> &terminals, std::span<const std::string> names,
                     const Graph &graph, const Section &model, std::string_view key);

/// Finds the model inputs that reach a layer as indices, through layers without weights.
void mark_index_inputs(Graph &graph);

} // namespace nntrainer
