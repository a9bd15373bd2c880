#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter shape_types[] = {
    layer_type<class Identity>, layer_type<class MultiOut>, layer_type<class OutputAlias>,
    layer_type<class Flatten>,  layer_type<class Reshape>,
};

LayerFamily shape_layers() { return {"Shape and routing", shape_types}; }

} // namespace nntrainer
