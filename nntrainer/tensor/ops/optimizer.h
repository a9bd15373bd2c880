#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/optimizer.h"
#include "nntrainer/tensor/tensor.h"

// All tensors are contiguous and of one size.
namespace nntrainer::ops {

/// `velocity` is empty if there is no momentum.
void sgd_step(Cpu &cpu, const SgdStep &step, const Tensor &weight, const Tensor &gradient,
              const Tensor &velocity);

void adam_step(Cpu &cpu, const AdamStep &step, const Tensor &weight, const Tensor &gradient,
               const Tensor &mean, const Tensor &variance);

} // namespace nntrainer::ops
