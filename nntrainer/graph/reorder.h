#pragma once

#include "nntrainer/layers/layer.h"

#include <memory>

namespace nntrainer {

/// The layer that the graph puts where a tensor's layout is not the one that its reader needs.
std::unique_ptr<Layer> make_reorder(Layout from, Layout to);

} // namespace nntrainer
