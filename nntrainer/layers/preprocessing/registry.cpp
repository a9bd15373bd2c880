#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter preprocessing_types[] = {
    layer_type<class CentroidKnn>,         layer_type<class PreprocessFlip>,
    layer_type<class InputLayer>,          layer_type<class PreprocessL2Norm>,
    layer_type<class PreprocessTranslate>,
};

LayerFamily preprocessing_layers() { return {"Input and preprocessing", preprocessing_types}; }

} // namespace nntrainer
