#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/tensor.h"

// All tensors are contiguous and of one shape. A softmax works along the last axis.
namespace nntrainer::ops {

/// Writes the prediction y, which is not x, and returns the sum of the loss over all elements.
double loss(Cpu &cpu, const Loss &loss, const Tensor &x, const Tensor &label, const Tensor &y);

/// dx = factor * the gradient of that sum.
void loss_backward(Cpu &cpu, const Loss &loss, const Tensor &y, const Tensor &label, float factor,
                   const Tensor &dx);

/// Replaces one row with its softmax, on the calling thread.
SoftmaxTotals softmax_in_place(const Cpu &cpu, std::span<float> row);

} // namespace nntrainer::ops
