#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter preprocessing_types[] = {
    layer_type<class InputLayer>,
};

LayerFamily preprocessing_layers() { return {"Input and preprocessing", preprocessing_types}; }

} // namespace nntrainer
