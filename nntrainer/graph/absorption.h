#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// Lets each layer take over the work of those that follow it: see Layer::absorb. They stay in the
/// graph under their names, as views that cost nothing.
void absorb_followers(Graph &graph, const Cpu &cpu);

} // namespace nntrainer
