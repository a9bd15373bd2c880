#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter pooling_types[] = {
    layer_type<class Pooling2d>,
    layer_type<class Pooling1d>,
    layer_type<class Upsample2d>,
};

LayerFamily pooling_layers() { return {"Pooling and resampling", pooling_types}; }

} // namespace nntrainer
