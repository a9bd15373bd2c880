#pragma once

#include <cstddef>

namespace nntrainer {

/// The functions of one argument. All but Softmax, which works along rows, are element-wise.
enum class Activation {
  None,
  Relu,
  Sigmoid,
  Tanh,
  Swish,
  Softmax,
  LeakyRelu,
  Gelu,
  TanhGelu,
  SigmoidGelu,
  Elu,
  Selu,
  Softplus,
  Mish,
  HardSigmoid,
  HardSwish,
  Relu6,
  Exp,
  Log,
  Abs,
  Sign,
  Step,
  Sqrt,
  Sin,
  Cos,
  Tan,
  Negative,
};

struct ActivationKernels {
  /// y = kind(x) for an element-wise kind; y may be x.
  void (*forward)(Activation kind, const float *x, float *y, size_t n);
};

} // namespace nntrainer
