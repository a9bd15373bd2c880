#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily loss_layers() { return {"Losses", {}}; }

} // namespace nntrainer
