#pragma once

#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// Between floats and a 16-bit type. Narrowing rounds to nearest, ties to even, and keeps NaN.
struct ConversionKernels {
  void (*widen)(const uint16_t *x, float *y, size_t n);
  void (*narrow)(const float *x, uint16_t *y, size_t n);
};

/// The kernels of the half-precision and quantised types.
struct QuantizedKernels {
  ConversionKernels convert_fp16, convert_bf16;
};

} // namespace nntrainer
