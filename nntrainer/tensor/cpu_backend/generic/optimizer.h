#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"
#include "nntrainer/tensor/cpu_backend/optimizer.h"

namespace nntrainer {
namespace {

template <Vector V> consteval OptimizerKernels optimizer_kernels() { return {}; }

} // namespace
} // namespace nntrainer
