#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter loss_types[] = {
    layer_type<class MeanSquaredError>,
    layer_type<class MeanAbsoluteError>,
    layer_type<class Huber>,
    layer_type<class CrossSoftmax>,
    layer_type<class CrossSigmoid>,
    layer_type<class KlDivergence>,
    layer_type<class UnembeddingLoss>,
    layer_type<class ConstantDerivative>,
};

LayerFamily loss_layers() { return {"Losses", loss_types}; }

} // namespace nntrainer
