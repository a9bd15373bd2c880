#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/ops/write.h"
#include "nntrainer/tensor/tensor.h"

// Operands have any strides and broadcast to the shape of the result y, which may be the same view
// as an operand.
namespace nntrainer::ops {

void fill(Cpu &cpu, float value, const Tensor &y);

/// Also reorders and transposes. It does nothing if both are the same view.
void copy(Cpu &cpu, const Tensor &x, const Tensor &y, Write write = Write::Overwrite);

/// y = factor * x.
void scale(Cpu &cpu, const Tensor &x, float factor, const Tensor &y,
           Write write = Write::Overwrite);

void add(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y);
void subtract(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y);
void multiply(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y,
              Write write = Write::Overwrite);
void divide(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y);

/// y = x limited to [low, high]. NaN stays NaN.
void clamp(Cpu &cpu, const Tensor &x, float low, float high, const Tensor &y);

/// y = x^exponent, with the special cases of std::pow.
void power(Cpu &cpu, const Tensor &x, float exponent, const Tensor &y);
/// dx = dy * exponent * x^(exponent - 1), and 0 for an exponent of 0. dx may be dy.
void power_backward(Cpu &cpu, const Tensor &x, float exponent, const Tensor &dy, const Tensor &dx);

/// Zeroes each element with probability `rate` and scales the others by 1 / (1 - rate). The mask
/// depends only on `seed` and the element's index, whatever the layout or the back end, so the
/// same call on dy is the backward pass.
void dropout(Cpu &cpu, const Tensor &x, float rate, uint64_t seed, const Tensor &y);

} // namespace nntrainer::ops
