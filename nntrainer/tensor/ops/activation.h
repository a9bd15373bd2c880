#pragma once

#include "nntrainer/base/value.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer {

constexpr auto names_of(Activation) {
  return choices("none", "relu", "sigmoid", "tanh", "swish", "softmax", "leaky_relu", "gelu",
                 "tanh_gelu", "sigmoid_gelu", "elu", "selu", "softplus", "mish", "hard_sigmoid",
                 "hard_swish", "relu6", "exp", "log", "abs", "sign", "step", "sqrt", "sin", "cos",
                 "tan", "negative");
}

namespace ops {

/// y = kind(x), with any strides; y may be x. Softmax works along the last axis, whose stride
/// must be 1 if it has more than 65,536 positions.
void activate(Cpu &cpu, Activation kind, const Tensor &x, const Tensor &y);
/// y = kind(a + b) in one pass, for an element-wise kind.
void activate_sum(Cpu &cpu, Activation kind, const Tensor &a, const Tensor &b, const Tensor &y);

/// Whether the derivative follows from the output, so that backward need not keep the input.
bool derivative_uses_output(Activation kind);

/// `kept` is the output if `derivative_uses_output`, and otherwise the input. dx may be dy.
void activate_backward(Cpu &cpu, Activation kind, const Tensor &kept, const Tensor &dy,
                       const Tensor &dx);

/// y = kind(gate) * value, for an element-wise kind; y may be either. With dy in the place of
/// `value`, it gives the gradient of `value`.
void gated(Cpu &cpu, Activation kind, const Tensor &gate, const Tensor &value, const Tensor &y);

/// The gradient of `gate`, which may take the place of dy.
void gated_backward(Cpu &cpu, Activation kind, const Tensor &gate, const Tensor &value,
                    const Tensor &dy, const Tensor &d_gate);

} // namespace ops
} // namespace nntrainer
