#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily activation_layers() { return {"Activations and dropout", {}}; }

} // namespace nntrainer
