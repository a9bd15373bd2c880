#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter arithmetic_types[] = {
    layer_type<class Addition>,      layer_type<class AddLayer>,    layer_type<class SubtractLayer>,
    layer_type<class MultiplyLayer>, layer_type<class DivideLayer>, layer_type<class MatmulLayer>,
    layer_type<class PowLayer>,      layer_type<class SqrtLayer>,   layer_type<class SinLayer>,
    layer_type<class CosLayer>,      layer_type<class TanLayer>,    layer_type<class NegativeLayer>,
    layer_type<class Cast>,          layer_type<class WeightLayer>, layer_type<class ConstantLayer>,
    layer_type<class ScaleLayer>,    layer_type<class WhereLayer>,
};

LayerFamily arithmetic_layers() { return {"Tensor operations", arithmetic_types}; }

} // namespace nntrainer
