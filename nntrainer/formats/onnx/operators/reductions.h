#pragma once

#include "nntrainer/formats/onnx/operators/call.h"

namespace nntrainer::onnx {

/// Of any `Reduce` operator; sorted.
std::vector<size_t> reduced_axes(const Call &call);

/// Before opset 13, a softmax takes all axes from this one on.
size_t softmax_axis(const Call &call);

} // namespace nntrainer::onnx
