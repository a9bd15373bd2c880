#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily attention_layers() { return {"Attention", {}}; }

} // namespace nntrainer
