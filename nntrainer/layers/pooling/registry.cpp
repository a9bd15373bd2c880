#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily pooling_layers() { return {"Pooling and resampling", {}}; }

} // namespace nntrainer
