#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter normalization_types[] = {
    layer_type<class BatchNormalization>, layer_type<class GroupNormalization>,
    layer_type<class LayerNormalization>, layer_type<class RmsNorm>,
    layer_type<class RmsNormAlias>,       layer_type<class L2Normalization>,
};

LayerFamily normalization_layers() { return {"Normalization", normalization_types}; }

} // namespace nntrainer
