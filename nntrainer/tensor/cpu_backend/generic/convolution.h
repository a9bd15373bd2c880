#pragma once

#include "nntrainer/tensor/cpu_backend/generic/convolution_depthwise.h"
#include "nntrainer/tensor/cpu_backend/generic/convolution_winograd.h"

namespace nntrainer {
namespace {

template <Vector V> consteval ConvolutionKernels convolution_kernels() {
  return {.depthwise = depthwise<V>,
          .depthwise_gradient = depthwise_gradient<V>,
          .winograd = winograd<V>};
}

} // namespace
} // namespace nntrainer
