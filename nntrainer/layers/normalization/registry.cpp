#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily normalization_layers() { return {"Normalization", {}}; }

} // namespace nntrainer
