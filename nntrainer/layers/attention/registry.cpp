#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter attention_types[] = {
    layer_type<class Attention>,
    layer_type<class MultiHeadAttention>,
    layer_type<class MolAttention>,
    layer_type<class PositionalEncoding>,
};

LayerFamily attention_layers() { return {"Attention", attention_types}; }

} // namespace nntrainer
