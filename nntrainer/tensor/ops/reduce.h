#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/ops/write.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

/// y = factor * the sum of x over the axes that y lacks or has at size 1: the gradient of a
/// broadcast. Both have any strides.
void sum(Cpu &cpu, const Tensor &x, const Tensor &y, float factor = 1,
         Write write = Write::Overwrite);

/// Of a dense tensor. It is not finite if any element is not.
double sum_of_squares(Cpu &cpu, const Tensor &x);

/// Whether a dense tensor is free of NaN and infinity.
bool is_finite(Cpu &cpu, const Tensor &x);

/// Of two vectors with any strides.
double dot(Cpu &cpu, const Tensor &a, const Tensor &b);

enum class Measure { Value, Magnitude };

/// The index of the first largest element of a contiguous tensor, leaving out NaN; 0 if there is
/// none.
size_t index_of_largest(Cpu &cpu, const Tensor &x, Measure measure = Measure::Value);

} // namespace nntrainer::ops
