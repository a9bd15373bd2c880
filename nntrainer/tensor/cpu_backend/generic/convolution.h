#pragma once

#include "nntrainer/tensor/cpu_backend/convolution.h"
#include "nntrainer/tensor/cpu_backend/generic/vector.h"

namespace nntrainer {
namespace {

template <Vector V> consteval ConvolutionKernels convolution_kernels() { return {}; }

} // namespace
} // namespace nntrainer
