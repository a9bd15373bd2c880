#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/activation_functions.h"
#include "nntrainer/tensor/cpu_backend/generic/activation_losses.h"
#include "nntrainer/tensor/cpu_backend/generic/lstm.h"
#include "nntrainer/tensor/cpu_backend/generic/softmax.h"

namespace nntrainer {
namespace {
namespace activation {

/// Calls `action` with the struct that defines an element-wise kind.
template <Vector V, class Action> void with_function(Activation kind, const Action &action) {
  // clang-format off
  switch (kind) {
  case Activation::None:        return action(Identity<V>{});
  case Activation::Relu:        return action(Relu<V>{});
  case Activation::Sigmoid:     return action(Sigmoid<V>{});
  case Activation::Tanh:        return action(Tanh<V>{});
  case Activation::Swish:       return action(Swish<V>{});
  case Activation::LeakyRelu:   return action(LeakyRelu<V>{});
  case Activation::Gelu:        return action(Gelu<V>{});
  case Activation::TanhGelu:    return action(TanhGelu<V>{});
  case Activation::SigmoidGelu: return action(SigmoidGelu<V>{});
  case Activation::Elu:         return action(Elu<V>{});
  case Activation::Selu:        return action(Selu<V>{});
  case Activation::Softplus:    return action(Softplus<V>{});
  case Activation::Mish:        return action(Mish<V>{});
  case Activation::HardSigmoid: return action(HardSigmoid<V>{});
  case Activation::HardSwish:   return action(HardSwish<V>{});
  case Activation::Relu6:       return action(Relu6<V>{});
  case Activation::Exp:         return action(Exp<V>{});
  case Activation::Log:         return action(Log<V>{});
  case Activation::Abs:         return action(Abs<V>{});
  case Activation::Sign:        return action(Sign<V>{});
  case Activation::Step:        return action(UnitStep<V>{});
  case Activation::Sqrt:        return action(Sqrt<V>{});
  case Activation::Sin:         return action(Sin<V>{});
  case Activation::Cos:         return action(Cos<V>{});
  case Activation::Tan:         return action(Tan<V>{});
  case Activation::Negative:    return action(Negative<V>{});
  case Activation::Softmax:     return;
  }
  // clang-format on
}

template <Vector V> void forward(Activation kind, const float *x, float *y, size_t n) {
  with_function<V>(kind, [&](auto function) { values<V>(function, x, y, n); });
}

template <Vector V>
void backward(Activation kind, const float *kept, const float *dy, float *dx, size_t n) {
  with_function<V>(kind, [&](auto function) { gradients<V>(function, kept, dy, dx, n); });
}

} // namespace activation

template <Vector V> consteval ActivationKernels activation_kernels() {
  return {.forward = activation::forward<V>,
          .backward = activation::backward<V>,
          .softmax = activation::softmax<V>,
          .softmax_backward = activation::softmax_backward<V>,
          .lstm = activation::lstm<V>,
          .lstm_backward = activation::lstm_backward<V>,
          .loss = activation::loss<V>,
          .loss_gradient = activation::loss_gradient<V>};
}

} // namespace
} // namespace nntrainer
