#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/convolution.h"
#include "nntrainer/tensor/cpu_backend/elementwise.h"
#include "nntrainer/tensor/cpu_backend/gemm.h"
#include "nntrainer/tensor/cpu_backend/language.h"
#include "nntrainer/tensor/cpu_backend/normalization.h"
#include "nntrainer/tensor/cpu_backend/optimizer.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"
#include "nntrainer/tensor/cpu_backend/quantized.h"

namespace nntrainer {

/// All that a back end exports. Kernels work on pointers and sizes, on the calling thread; shapes
/// and threads belong to `ops`.
struct Kernels {
  const char *name;
  ActivationKernels activation;
  ConvolutionKernels convolution;
  ElementwiseKernels elementwise;
  GemmKernels gemm;
  LanguageKernels language;
  NormalizationKernels normalization;
  OptimizerKernels optimizer;
  PoolingKernels pooling;
  /// Compiled apart from the rest, so that back ends which differ only in their integer
  /// instructions share their float kernels. `runnable_backends` puts the two together.
  const QuantizedKernels *quantized;
  /// All null on a CPU without BF16 instructions.
  Bf16GemmKernels bf16_gemm;
};

} // namespace nntrainer
