#pragma once

#include "nntrainer/tensor/cpu_backend/generic/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/convolution.h"
#include "nntrainer/tensor/cpu_backend/generic/elementwise.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/language.h"
#include "nntrainer/tensor/cpu_backend/generic/normalization.h"
#include "nntrainer/tensor/cpu_backend/generic/optimizer.h"
#include "nntrainer/tensor/cpu_backend/generic/pooling.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

namespace nntrainer {
namespace {

/// Every kernel, written once over V. A back end with a better algorithm replaces that entry.
template <Vector V> consteval Kernels make_kernels(const char *name) {
  return {
      .name = name,
      .activation = activation_kernels<V>(),
      .convolution = convolution_kernels<V>(),
      .elementwise = elementwise_kernels<V>(),
      .gemm = gemm_kernels<V>(),
      .language = language_kernels<V>(),
      .normalization = normalization_kernels<V>(),
      .optimizer = optimizer_kernels<V>(),
      .pooling = pooling_kernels<V>(),
  };
}

} // namespace
} // namespace nntrainer
