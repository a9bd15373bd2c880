#pragma once

#include "nntrainer/tensor/cpu_backend/elementwise.h"
#include "nntrainer/tensor/cpu_backend/generic/vector.h"

namespace nntrainer {
namespace {

template <Vector V> consteval ElementwiseKernels elementwise_kernels() { return {}; }

} // namespace
} // namespace nntrainer
