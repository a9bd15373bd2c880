#include "nntrainer/layers/registry.h"

namespace nntrainer {

constexpr LayerTypeGetter convolution_types[] = {
    layer_type<class Conv2d>,          layer_type<class Conv1d>,
    layer_type<class DepthwiseConv2d>, layer_type<class Conv2dTranspose>,
    layer_type<class Conv1dTranspose>,
};

LayerFamily convolution_layers() { return {"Convolution", convolution_types}; }

} // namespace nntrainer
