#pragma once

#include "nntrainer/tensor/cpu_backend/gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/vector.h"

namespace nntrainer {
namespace {

template <Vector V> consteval GemmKernels gemm_kernels() { return {}; }

} // namespace
} // namespace nntrainer
