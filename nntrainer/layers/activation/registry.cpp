#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter activation_types[] = {
    layer_type<class ActivationLayer>, layer_type<class Reglu>,   layer_type<class Geglu>,
    layer_type<class Swiglu>,          layer_type<class Dropout>,
};

LayerFamily activation_layers() { return {"Activations and dropout", activation_types}; }

} // namespace nntrainer
