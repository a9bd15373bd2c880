#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"
#include "nntrainer/tensor/cpu_backend/normalization.h"

namespace nntrainer {
namespace {

template <Vector V> consteval NormalizationKernels normalization_kernels() { return {}; }

} // namespace
} // namespace nntrainer
