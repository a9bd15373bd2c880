#pragma once

#include "nntrainer/tensor/cpu_backend/generic/half.h"
#include "nntrainer/tensor/cpu_backend/quantized.h"

namespace nntrainer {
namespace {

template <Integers I> consteval QuantizedKernels quantized_kernels() {
  return {
      .convert_fp16 = {widen<Fp16<I>>, narrow<Fp16<I>>},
      .convert_bf16 = {widen<Bf16<I>>, narrow<Bf16<I>>},
  };
}

} // namespace
} // namespace nntrainer
