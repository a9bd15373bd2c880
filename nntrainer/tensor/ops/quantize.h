#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

/// Whether `convert` can write weights of this type: FP32, FP16, BF16, Q8_0, Q4_0, Q4_K and Q6_K.
bool can_quantize_to(DataType type);

/// `wanted` if rows of this length are whole blocks of it. Otherwise the smallest type that fits
/// and is at least as accurate: Q8_0, or else FP16.
DataType type_that_fits(DataType wanted, size_t row_length);

/// Converts to or from FP32. The tensors are contiguous and of one shape, with blocks along the
/// last axis. Every back end gives the same bytes.
///
/// Narrowing NaN, infinity or a value beyond the type's range throws, with the element's position;
/// the caller adds the tensor's name.
void convert(Cpu &cpu, const Tensor &from, const Tensor &to);

/// Rounds a contiguous FP32 tensor, and passes NaN and infinity on.
void narrow_to_bf16(Cpu &cpu, const Tensor &from, void *to);

} // namespace nntrainer::ops
