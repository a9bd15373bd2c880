#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

// All tensors are contiguous and of one shape, and a result may be any of the operands.
namespace nntrainer::ops {

/// y = gate·σ(alpha·gate)·value.
void swiglu(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha, const Tensor &y);

/// gpt-oss's y = g·σ(alpha·g)·(v + 1), for g = min(gate, limit) and v = value clamped to ±limit.
void clamped_swiglu(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha, float limit,
                    const Tensor &y);
void clamped_swiglu_backward(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha,
                             float limit, const Tensor &dy, const Tensor &d_gate,
                             const Tensor &d_value);

} // namespace nntrainer::ops
