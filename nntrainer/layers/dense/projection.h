#pragma once

#include "nntrainer/layers/step.h"
#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

/// y = x·W + b on matrices, as a part of a larger layer. The bias may be left undeclared.
struct Projection {
  Slot weight, bias;

  void forward(const Step &s, const Tensor &x, const Tensor &y,
               Activation activation = Activation::None) const {
    ops::matmul(s.cpu, x, s[weight], y, {.bias = s[bias], .activation = activation});
  }

  bool trains(const Step &s) const { return s.grad(weight) || s.grad(bias); }

  /// Reads x only for the weight's gradient. dx may be empty.
  void backward(const Step &s, const Tensor &x, const Tensor &dy, const Tensor &dx) const {
    if (dx)
      ops::matmul(s.cpu, dy, s[weight].transposed(), dx);
    if (s.grad(bias))
      ops::sum(s.cpu, dy, s.grad(bias));
    // Last, so that the optimizer finds it in the cache.
    if (s.grad(weight))
      ops::matmul(s.cpu, x.transposed(), dy, s.grad(weight));
  }
};

/// `rows()` of a gradient that may be empty.
inline Tensor rows_if_any(const Tensor &gradient) { return gradient ? gradient.rows() : Tensor{}; }

} // namespace nntrainer
