#pragma once

#include <cstddef>

namespace nntrainer {

/// g = gradient_scale * gradient + coupled_decay * w; a = momentum * a + g; w -= rate * a.
struct SgdStep {
  float gradient_scale, coupled_decay;
  float momentum;
  float rate;
};

/// g as for SGD; m = beta1 * m + (1 - beta1) * g; v = beta2 * v + (1 - beta2) * g * g;
/// w = shrink * w - rate * m / (sqrt(v) + epsilon). The caller folds the bias corrections into
/// `rate` and `epsilon`.
struct AdamStep {
  float gradient_scale, coupled_decay;
  float beta1, beta2;
  float shrink, rate, epsilon;
};

struct OptimizerKernels {
  /// `velocity` is null if there is no momentum.
  void (*sgd)(const SgdStep &step, float *weight, const float *gradient, float *velocity, size_t n);
  void (*adam)(const AdamStep &step, float *weight, const float *gradient, float *mean,
               float *variance, size_t n);
};

} // namespace nntrainer
