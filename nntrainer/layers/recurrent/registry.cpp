#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily recurrent_layers() { return {"Recurrent", {}}; }

} // namespace nntrainer
