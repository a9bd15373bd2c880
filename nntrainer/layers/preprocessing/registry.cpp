#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily preprocessing_layers() { return {"Input and preprocessing", {}}; }

} // namespace nntrainer
