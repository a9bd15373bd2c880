#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector_math.h"

// Each function has a `value` and a `gradient`, whose first argument is named y if it is the
// output and x if it is the input.
namespace nntrainer {
namespace {
namespace activation {

/// x times a gate that closes towards minus infinity, where the plain product would be NaN.
template <Vector V> V gated(V x, V gate) { return max(V{-__FLT_MAX__}, x) * gate; }

/// Far enough out for every gate to be exactly 0 or 1, and near enough for x³ to be finite.
template <Vector V> V saturated(V x) { return math::clamp(x, -1e3f, 1e3f); }

/// The derivative of x·σ(u), given u and x·u'.
template <Vector V> V sigmoid_gate_slope(V u, V x_times_du) {
  const V s = math::sigmoid(u);
  return fma(s * (V{1.f} - s), x_times_du, s);
}

/// dy where y lies strictly between 0 and `top`.
template <Vector V> V unless_clamped(V y, float top, V dy) {
  return select(y <= V{0.f}, V{0.f}, select(V{top} <= y, V{0.f}, dy));
}

template <Vector V> struct Identity {
  static V value(V x) { return x; }
  static V gradient(V, V dy) { return dy; }
};

template <Vector V> struct Relu {
  static V value(V x) { return max(V{0.f}, x); }
  static V gradient(V y, V dy) { return select(y <= V{0.f}, V{0.f}, dy); }
};

template <Vector V> struct LeakyRelu {
  static V value(V x) { return gradient(x, x); }
  static V gradient(V y, V dy) { return select(V{0.f} < y, dy, dy * V{0.01f}); }
};

template <Vector V> struct Relu6 {
  static V value(V x) { return math::clamp(x, 0, 6); }
  static V gradient(V y, V dy) { return unless_clamped(y, 6, dy); }
};

template <Vector V> struct Sigmoid {
  static V value(V x) { return math::sigmoid(x); }
  static V gradient(V y, V dy) { return dy * y * (V{1.f} - y); }
};

template <Vector V> struct Tanh {
  static V value(V x) { return math::tanh(x); }
  static V gradient(V y, V dy) { return dy * (V{1.f} - y) * (V{1.f} + y); }
};

template <Vector V> struct Swish {
  static V value(V x) { return gated(x, math::sigmoid(x)); }
  static V gradient(V x, V dy) { return dy * sigmoid_gate_slope(x, saturated(x)); }
};

template <Vector V> struct Gelu {
  static V value(V x) { return gated(x, math::normal_cdf(x)); }
  [[gnu::always_inline]] static V gradient(V x, V dy) {
    return dy * fma(saturated(x), math::normal_density(x), math::normal_cdf(x));
  }
};

/// (1 + tanh u) / 2 is σ(2u), which does not cancel for negative x.
template <Vector V> struct TanhGelu {
  static constexpr float linear = 2 * 0.7978845608028654, cubic = 2 * 0.7978845608028654 * 0.044715;

  static V logit(V x) { return x * fma(x * x, V{cubic}, V{linear}); }
  static V value(V x) { return gated(x, math::sigmoid(logit(x))); }
  static V gradient(V x, V dy) {
    x = saturated(x);
    return dy * sigmoid_gate_slope(logit(x), x * fma(x * x, V{3 * cubic}, V{linear}));
  }
};

template <Vector V> struct SigmoidGelu {
  static V value(V x) { return gated(x, math::sigmoid(x * V{1.702f})); }
  static V gradient(V x, V dy) { return Swish<V>::gradient(x * V{1.702f}, dy); }
};

template <Vector V> struct Elu {
  static V value(V x) { return select(V{0.f} < x, x, math::expm1(x)); }
  static V gradient(V y, V dy) { return select(V{0.f} < y, dy, dy * (y + V{1.f})); }
};

template <Vector V> struct Selu {
  static constexpr float scale = 1.0507009873554805,
                         depth = 1.0507009873554805 * 1.6732632423543772;

  static V value(V x) { return select(V{0.f} < x, x * V{scale}, math::expm1(x) * V{depth}); }
  static V gradient(V y, V dy) { return dy * select(V{0.f} < y, V{scale}, y + V{depth}); }
};

template <Vector V> struct Softplus {
  static V value(V x) { return math::softplus(x); }
  static V gradient(V y, V dy) { return dy * math::negate(math::expm1(math::negate(y))); }
};

/// With e = exp(x) and n = e·(e + 2), tanh(softplus(x)) is n / (n + 2); that is 1 from x = 20 on.
template <Vector V> struct Mish {
  static V value(V x) {
    const V e = math::exp(min(V{20.f}, x)), n = e * (e + V{2.f});
    return gated(x, n / (n + V{2.f}));
  }
  static V gradient(V x, V dy) {
    x = min(V{20.f}, saturated(x));
    const V e = math::exp(x), n = e * (e + V{2.f}), inverse = V{1.f} / (n + V{2.f});
    return dy * inverse * fma(V{4.f} * x * inverse, fma(e, e, e), n);
  }
};

template <Vector V> struct HardSigmoid {
  static V value(V x) { return math::clamp(x + V{3.f}, 0, 6) * V{1.f / 6}; }
  static V gradient(V y, V dy) { return unless_clamped(y, 1, dy * V{1.f / 6}); }
};

template <Vector V> struct HardSwish {
  static V value(V x) { return gated(x, HardSigmoid<V>::value(x)); }
  static V gradient(V x, V dy) {
    return select(x <= V{-3.f}, V{0.f}, select(V{3.f} <= x, dy, dy * fma(x, V{1.f / 3}, V{0.5f})));
  }
};

template <Vector V> struct Exp {
  static V value(V x) { return math::exp(x); }
  static V gradient(V y, V dy) { return dy * y; }
};

template <Vector V> struct Log {
  static V value(V x) { return math::log(x); }
  static V gradient(V x, V dy) { return dy / x; }
};

template <Vector V> struct Sign {
  static V value(V x) { return select(V{0.f} < x, V{1.f}, select(x < V{0.f}, V{-1.f}, x)); }
  static V gradient(V, V) { return 0.f; }
};

template <Vector V> struct UnitStep : Sign<V> {
  static V value(V x) { return Relu<V>::value(Sign<V>::value(x)); }
};

template <Vector V> struct Abs {
  static V value(V x) { return abs(x); }
  static V gradient(V x, V dy) { return dy * Sign<V>::value(x); }
};

template <Vector V> struct Sqrt {
  static V value(V x) { return sqrt(x); }
  static V gradient(V y, V dy) { return dy / (y + y); }
};

template <Vector V> struct Negative {
  static V value(V x) { return math::negate(x); }
  static V gradient(V, V dy) { return math::negate(dy); }
};

// The circular functions are rare in networks, and the C library reduces large angles exactly.
template <Vector V> V sin(V x) {
  return lane_by_lane(x, [](float v) { return __builtin_sinf(v); });
}
template <Vector V> V cos(V x) {
  return lane_by_lane(x, [](float v) { return __builtin_cosf(v); });
}

template <Vector V> struct Sin {
  static V value(V x) { return sin(x); }
  static V gradient(V x, V dy) { return dy * cos(x); }
};

template <Vector V> struct Cos {
  static V value(V x) { return cos(x); }
  static V gradient(V x, V dy) { return math::negate(dy) * sin(x); }
};

template <Vector V> struct Tan {
  static V value(V x) {
    return lane_by_lane(x, [](float v) { return __builtin_tanf(v); });
  }
  static V gradient(V y, V dy) { return dy * fma(y, y, V{1.f}); }
};

template <Vector V, class Function>
[[gnu::flatten]] void values(Function, const float *x, float *y, size_t n) {
  for_each_vector<V>(
      n, [&](size_t i, auto lanes) { Function::value(V::load(x + i, lanes)).store(y + i, lanes); });
}

template <Vector V, class Function>
[[gnu::flatten]] void gradients(Function, const float *kept, const float *dy, float *dx, size_t n) {
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    Function::gradient(V::load(kept + i, lanes), V::load(dy + i, lanes)).store(dx + i, lanes);
  });
}

} // namespace activation
} // namespace
} // namespace nntrainer
