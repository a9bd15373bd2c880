#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter shape_types[] = {
    layer_type<class Concat>,     layer_type<class Gather>,      layer_type<class Identity>,
    layer_type<class MultiOut>,   layer_type<class OutputAlias>, layer_type<class Pad>,
    layer_type<class Permute>,    layer_type<class Transpose>,   layer_type<class ChannelShuffle>,
    layer_type<class ReduceMean>, layer_type<class ReduceSum>,   layer_type<class Repeat>,
    layer_type<class Flatten>,    layer_type<class Reshape>,     layer_type<class Roll>,
    layer_type<class Split>,      layer_type<class Slice>,       layer_type<class Take>,
};

LayerFamily shape_layers() { return {"Shape and routing", shape_types}; }

} // namespace nntrainer
