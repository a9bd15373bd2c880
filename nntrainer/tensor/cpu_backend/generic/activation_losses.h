#pragma once

#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/generic/activation_functions.h"
#include "nntrainer/tensor/cpu_backend/generic/softmax.h"

namespace nntrainer {
namespace {
namespace activation {

/// Keeps the divergence and its gradient finite where a probability has underflowed.
template <Vector V> V at_least_tiny(V probability) { return max(V{1e-20f}, probability); }

/// weight * value, and 0 for a weight of 0 even if the value is infinite.
template <Vector V> V weighted(V weight, V value) {
  return select(weight == V{0.f}, V{0.f}, weight * value);
}

/// Loads labels, with the share `smoothing` of each spread evenly over the classes.
template <Vector V> auto label_loader(const Loss &loss, const float *label, size_t n) {
  const float classes = loss.kind == LossKind::SoftmaxCross ? static_cast<float>(n) : 2;
  return [label, kept = V{1 - loss.smoothing}, spread = V{loss.smoothing / classes}](
             size_t i, auto lanes) { return fma(V::load(label + i, lanes), kept, spread); };
}

template <Vector V>
[[gnu::flatten]] double loss(const Loss &loss, const float *x, const float *label, float *y,
                             size_t n) {
  const auto target = label_loader<V>(loss, label, n);
  const auto total = [&](auto term) {
    return sum_over<V>(
        n, [&](size_t i, auto lanes) { return term(V::load(x + i, lanes), target(i, lanes)); });
  };
  const auto predict = [&](auto function) { values<V>(function, x, y, n); };
  if (loss.kind != LossKind::SoftmaxCross)
    loss.kind == LossKind::SigmoidCross ? predict(Sigmoid<V>{}) : predict(Identity<V>{});

  switch (loss.kind) {
  case LossKind::Squared:
    return total([](V v, V t) { return (v - t) * (v - t); });
  case LossKind::Absolute:
    return total([](V v, V t) { return abs(v - t); });
  case LossKind::Huber:
    return total([delta = V{loss.delta}](V v, V t) {
      const V error = abs(v - t), inner = min(delta, error);
      return inner * fma(inner, V{-0.5f}, error);
    });
  case LossKind::Divergence:
    return total([](V p, V t) { return t * math::log(at_least_tiny(t) / at_least_tiny(p)); });
  case LossKind::SigmoidCross:
    return total([](V v, V t) {
      const V wrong_side = select(v < V{0.f}, t, V{1.f} - t);
      return weighted(wrong_side, abs(v)) + math::log1p(math::exp(math::negate(abs(v))));
    });
  case LossKind::SoftmaxCross:
    break;
  }
  const SoftmaxTotals totals = softmax<V>(x, y, n);
  // A row of only minus infinity costs nothing, and one with a NaN is NaN whatever its labels.
  if (!(totals.sum > 0))
    return totals.sum;
  return total([largest = V{totals.largest}, log_sum = V{__builtin_logf(totals.sum)}](V v, V t) {
    return weighted(t, largest - v + log_sum);
  });
}

template <Vector V>
[[gnu::flatten]] void loss_gradient(const Loss &loss, const float *y, const float *label,
                                    float factor, float *dx, size_t n) {
  const auto target = label_loader<V>(loss, label, n);
  const auto write = [&](float scale, auto slope) {
    for_each_vector<V>(n, [&](size_t i, auto lanes) {
      (slope(V::load(y + i, lanes), target(i, lanes)) * V{scale}).store(dx + i, lanes);
    });
  };
  const auto error = [](V v, V t) { return v - t; };

  switch (loss.kind) {
  case LossKind::Squared:
    return write(2 * factor, error);
  case LossKind::Absolute:
    return write(factor, [](V v, V t) { return Sign<V>::value(v - t); });
  case LossKind::Huber:
    return write(factor,
                 [delta = loss.delta](V v, V t) { return math::clamp(v - t, -delta, delta); });
  case LossKind::Divergence:
    return write(-factor, [](V p, V t) { return t / at_least_tiny(p); });
  case LossKind::SigmoidCross:
    return write(factor, error);
  case LossKind::SoftmaxCross:
    // Only a row of minus infinity has no probability anywhere.
    return write(n > 0 && y[0] == 0 && dot_product<V>(y, y, n) == 0 ? 0 : factor, error);
  }
}

} // namespace activation
} // namespace
} // namespace nntrainer
