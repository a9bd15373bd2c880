#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily arithmetic_layers() { return {"Tensor operations", {}}; }

} // namespace nntrainer
