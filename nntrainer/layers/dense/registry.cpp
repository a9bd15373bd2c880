#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter dense_types[] = {
    layer_type<class FullyConnected>,
    layer_type<class Embedding>,
    layer_type<class Unembedding>,
    layer_type<class MixtureOfExperts>,
};

LayerFamily dense_layers() { return {"Dense", dense_types}; }

} // namespace nntrainer
