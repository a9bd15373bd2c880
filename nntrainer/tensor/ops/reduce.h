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

} // namespace nntrainer::ops
