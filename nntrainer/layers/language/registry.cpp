#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter language_types[] = {
    layer_type<class GroupedQueryAttention>,
    layer_type<class Rotary>,
    layer_type<class PositionEmbedding>,
};

LayerFamily language_layers() { return {"Language models", language_types}; }

} // namespace nntrainer
