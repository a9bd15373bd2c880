#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily convolution_layers() { return {"Convolution", {}}; }

} // namespace nntrainer
