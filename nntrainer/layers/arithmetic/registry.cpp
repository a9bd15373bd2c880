#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter arithmetic_types[] = {
    layer_type<class Addition>,
};

LayerFamily arithmetic_layers() { return {"Tensor operations", arithmetic_types}; }

} // namespace nntrainer
