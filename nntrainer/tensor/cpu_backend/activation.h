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

/// The logarithm of a row's sum of exponentials is `largest + log(sum)`.
struct SoftmaxTotals {
  float largest; ///< 0 for a row of only minus infinity
  float sum;     ///< of exp(x - largest)
};

/// What an input x costs, given its label t. The prediction y is x unless stated.
enum class LossKind {
  Squared,      ///< (x - t)²
  Absolute,     ///< |x - t|
  Huber,        ///< half of Squared up to an error of `delta`, and linear from there
  Divergence,   ///< t ln(t / x)
  SigmoidCross, ///< -t ln y - (1 - t) ln(1 - y), for y = sigmoid(x)
  SoftmaxCross, ///< -t ln y, for y = softmax(x)
};

struct Loss {
  LossKind kind;
  float delta = 1;
  float smoothing = 0; ///< the share of each label that is spread evenly over the classes
};

/// One sample's step of an LSTM with sigmoid gates and tanh. `gates` has `units` values for each of
/// i, f, g and o.
struct LstmRow {
  size_t units;
  float *gates;
  const float *c_before;
  float *c;
};

struct ActivationKernels {
  /// y = kind(x) for an element-wise kind; y may be x.
  void (*forward)(Activation kind, const float *x, float *y, size_t n);
  /// dx = dy * kind'(x), where `kept` is y or x as `ops::derivative_uses_output` says. dx may be
  /// dy.
  void (*backward)(Activation kind, const float *kept, const float *dy, float *dx, size_t n);

  /// Of one row; y may be x. A row of only minus infinity gives zeros.
  SoftmaxTotals (*softmax)(const float *x, float *y, size_t n);
  void (*softmax_backward)(const float *y, const float *dy, float *dx, size_t n);

  /// Activates the gates in place, and writes c and h.
  void (*lstm)(const LstmRow &row, float *h);
  /// Replaces the gates by the gradients of their inputs, dc by that of `c_before`, and dh by
  /// zeros.
  void (*lstm_backward)(const LstmRow &row, float *dh, float *dc);

  /// Writes the prediction y, which is not x, and returns the summed loss. A softmax takes one row.
  double (*loss)(const Loss &loss, const float *x, const float *label, float *y, size_t n);
  /// dx = factor * the gradient of that sum.
  void (*loss_gradient)(const Loss &loss, const float *y, const float *label, float factor,
                        float *dx, size_t n);
};

} // namespace nntrainer
