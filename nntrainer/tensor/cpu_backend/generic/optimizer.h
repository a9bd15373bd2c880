#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"
#include "nntrainer/tensor/cpu_backend/optimizer.h"

// The steps are copied, as the compiler must assume that a store could change the caller's.
namespace nntrainer {
namespace {
namespace optimizer {

template <Vector V>
[[gnu::flatten]] void sgd(const SgdStep &step, float *weight, const float *gradient,
                          float *velocity, size_t n) {
  const SgdStep s = step;
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const V w = V::load(weight + i, lanes);
    V g = fma(V{s.coupled_decay}, w, V{s.gradient_scale} * V::load(gradient + i, lanes));
    if (velocity) {
      g = fma(V{s.momentum}, V::load(velocity + i, lanes), g);
      g.store(velocity + i, lanes);
    }
    fma(V{-s.rate}, g, w).store(weight + i, lanes);
  });
}

template <Vector V>
[[gnu::flatten]] void adam(const AdamStep &step, float *weight, const float *gradient, float *mean,
                           float *variance, size_t n) {
  const AdamStep s = step;
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const V w = V::load(weight + i, lanes);
    const V g = fma(V{s.coupled_decay}, w, V{s.gradient_scale} * V::load(gradient + i, lanes));
    const V m = fma(V{s.beta1}, V::load(mean + i, lanes), V{1 - s.beta1} * g);
    const V v = fma(V{s.beta2}, V::load(variance + i, lanes), V{1 - s.beta2} * g * g);
    m.store(mean + i, lanes);
    v.store(variance + i, lanes);
    fma(V{-s.rate}, m / (sqrt(v) + V{s.epsilon}), V{s.shrink} * w).store(weight + i, lanes);
  });
}

} // namespace optimizer

template <Vector V> consteval OptimizerKernels optimizer_kernels() {
  return {.sgd = optimizer::sgd<V>, .adam = optimizer::adam<V>};
}

} // namespace
} // namespace nntrainer
