#include "nntrainer/layers/registry.h"

namespace nntrainer {

LayerFamily shape_layers() { return {"Shape and routing", {}}; }

} // namespace nntrainer
