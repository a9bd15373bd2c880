#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

// All that a ReLU's backward pass needs of its output: a bit for each element. The tensors are
// contiguous, and the order of the bits is private to these functions.
namespace nntrainer::ops {

size_t relu_mask_bytes(size_t elements);
void make_relu_mask(Cpu &cpu, const Tensor &y, void *mask);
/// dx may be dy.
void apply_relu_mask(Cpu &cpu, const void *mask, const Tensor &dy, const Tensor &dx);

} // namespace nntrainer::ops
