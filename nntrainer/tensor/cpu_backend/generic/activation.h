#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/vector.h"

namespace nntrainer {
namespace {

template <Vector V> consteval ActivationKernels activation_kernels() { return {}; }

} // namespace
} // namespace nntrainer
