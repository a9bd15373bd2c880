#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"

namespace nntrainer {
namespace {

template <Vector V> consteval PoolingKernels pooling_kernels() { return {}; }

} // namespace
} // namespace nntrainer
