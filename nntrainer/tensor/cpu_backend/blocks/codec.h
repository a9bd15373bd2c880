#pragma once

#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"

// One block to and from floats. This code is portable, so that every CPU writes the same file.
namespace nntrainer {

/// `x` must be finite. False if the block's half-precision scale cannot reach its values.
[[nodiscard]] bool quantize(const float *x, BlockQ8_0 &block);
[[nodiscard]] bool quantize(const float *x, BlockQ4_0 &block);
[[nodiscard]] bool quantize(const float *x, BlockQ4_K &block);
[[nodiscard]] bool quantize(const float *x, BlockQ6_K &block);
[[nodiscard]] bool quantize(const float *x, BlockQ8_K &block);

void dequantize(const BlockQ8_0 &block, float *y);
void dequantize(const BlockQ4_0 &block, float *y);
void dequantize(const BlockQ4_1 &block, float *y);
void dequantize(const BlockQ5_0 &block, float *y);
void dequantize(const BlockQ5_1 &block, float *y);
void dequantize(const BlockMXFP4 &block, float *y);
void dequantize(const BlockQ4_K &block, float *y);
void dequantize(const BlockQ5_K &block, float *y);
void dequantize(const BlockQ6_K &block, float *y);
void dequantize(const BlockQ8_K &block, float *y);

} // namespace nntrainer
