#pragma once

#include "nntrainer/tensor/cpu_backend/generic/float_product.h"
#include "nntrainer/tensor/cpu_backend/generic/half.h"
#include "nntrainer/tensor/cpu_backend/generic/key_value_cache.h"
#include "nntrainer/tensor/cpu_backend/generic/transposed_product.h"

namespace nntrainer {
namespace {

template <Integers I> consteval QuantizedKernels quantized_kernels() {
  return {
      .convert_fp16 = {widen<Fp16<I>>, narrow<Fp16<I>>},
      .convert_bf16 = {widen<Bf16<I>>, narrow<Bf16<I>>},
      .cache = cache_kernels<Fp16<I>>(),
      .fp32 = float_panels<Fp32<I>>(),
      .fp16 = float_panels<Fp16<I>>(),
      .bf16 = float_panels<Bf16<I>>(),
      .q8_0 = quantized_panels<FormatQ8_0<I>>(),
      .q4_0 = quantized_panels<FormatOf32<I, BlockQ4_0, 4>>(),
      .q4_1 = quantized_panels<FormatOf32<I, BlockQ4_1, 4>>(),
      .q5_0 = quantized_panels<FormatOf32<I, BlockQ5_0, 5>>(),
      .q5_1 = quantized_panels<FormatOf32<I, BlockQ5_1, 5>>(),
      .mxfp4 = quantized_panels<FormatMXFP4<I>>(),
      .q4_k = quantized_panels<FormatWithMins<I, BlockQ4_K, 4>>(),
      .q5_k = quantized_panels<FormatWithMins<I, BlockQ5_K, 5>>(),
      .q6_k = quantized_panels<FormatQ6_K<I>>(),
      .multiply_transposed = multiply_transposed<I>,
  };
}

} // namespace
} // namespace nntrainer
