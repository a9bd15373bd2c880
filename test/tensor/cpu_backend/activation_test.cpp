#include "nntrainer/base/denormals.h"
#include "nntrainer/tensor/ops/activation.h"
#include "test/support/backends.h"
#include "test/support/definitions.h"

#include <algorithm>
#include <cfloat>
#include <numbers>

namespace nntrainer::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr double ulp = FLT_EPSILON;

double softplus(double x) { return std::max(x, 0.) + std::log1p(std::exp(-std::abs(x))); }
double hard_sigmoid(double x) { return std::clamp(x + 3, 0., 6.) / 6; }

double definition(Activation kind, double x) {
  using enum Activation;
  constexpr double selu_scale = 1.0507009873554805, selu_alpha = 1.6732632423543772;
  const double tanh_argument = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
  // clang-format off
  switch (kind) {
  case Relu:        return std::max(x, 0.);
  case Sigmoid:     return sigmoid(x);
  case Tanh:        return std::tanh(x);
  case Swish:       return x * sigmoid(x);
  case LeakyRelu:   return x > 0 ? x : 0.01 * x;
  case Gelu:        return x * std::erfc(-x / std::numbers::sqrt2) / 2;
  case TanhGelu:    return x > -2 ? x * (1 + std::tanh(tanh_argument)) / 2
                                  : x * sigmoid(2 * tanh_argument);
  case SigmoidGelu: return x * sigmoid(1.702 * x);
  case Elu:         return x > 0 ? x : std::expm1(x);
  case Selu:        return selu_scale * (x > 0 ? x : selu_alpha * std::expm1(x));
  case Softplus:    return softplus(x);
  case Mish:        return x * std::tanh(softplus(x));
  case HardSigmoid: return hard_sigmoid(x);
  case HardSwish:   return x * hard_sigmoid(x);
  case Relu6:       return std::clamp(x, 0., 6.);
  case Exp:         return std::exp(x);
  case Log:         return std::log(x);
  case Abs:         return std::abs(x);
  case Sign:        return (x > 0) - (x < 0);
  case Step:        return x > 0;
  case Sqrt:        return std::sqrt(x);
  case Sin:         return std::sin(x);
  case Cos:         return std::cos(x);
  case Tan:         return std::tan(x);
  case Negative:    return -x;
  default:          return x;
  }
  // clang-format on
}

double slope(Activation kind, double x) {
  const double step = 1e-7 * std::abs(x);
  return (definition(kind, x + step) - definition(kind, x - step)) / (2 * step);
}

template <class Check> void for_each_elementwise_kind(const Check &check) {
  for (size_t index = 0; index < Value<Activation>::names.size(); ++index)
    if (const auto kind = static_cast<Activation>(index); kind != Activation::Softmax) {
      SCOPED_TRACE(Value<Activation>::print(kind));
      check(kind);
    }
}

class ActivationKernel : public BackendTest {
protected:
  Values forward(Activation kind, Values x) const {
    kernels().activation.forward(kind, x.data(), x.data(), x.size());
    return x;
  }

  Values backward(Activation kind, const Values &x, Values dy) const {
    const Values kept = ops::derivative_uses_output(kind) ? forward(kind, x) : x;
    kernels().activation.backward(kind, kept.data(), dy.data(), dy.data(), x.size());
    return dy;
  }
};

TEST_P(ActivationKernel, IsWithinFourUlpsAtEveryMagnitude) {
  Values x = uniform(6000, -12, 12, 1);
  for (float power : uniform(2000, -120, 120, 2))
    x.push_back(std::exp2(power) * (x.size() % 2 ? 1.f : -1.f));
  for (float wide : uniform(2000, -100, 100, 3))
    x.push_back(wide);

  for_each_elementwise_kind([&](Activation kind) {
    const Values y = forward(kind, x);
    const bool rounds_an_exponent =
        kind == Activation::Gelu || kind == Activation::TanhGelu || kind == Activation::SigmoidGelu;
    for (size_t i = 0; i < x.size(); ++i) {
      const double exact = definition(kind, x[i]);
      if (!(std::abs(exact) <= FLT_MAX)) {
        ASSERT_TRUE(std::isnan(exact) ? std::isnan(y[i]) : y[i] == infinity) << x[i];
        continue;
      }
      // A gate's exponent is rounded, which is as if x had moved by an ulp or two. Results near
      // the end of the float range have passed through denormals.
      const double moved = rounds_an_exponent ? std::abs(x[i] * slope(kind, x[i])) : 0;
      ASSERT_NEAR(y[i], exact, ulp * (4 * std::abs(exact) + 2 * moved) + 1e-36) << "x = " << x[i];
    }
  });
}

TEST_P(ActivationKernel, BothDirectionsMatchTheDefinitionAtEverySize) {
  for_each_elementwise_kind([&](Activation kind) {
    const bool positive = kind == Activation::Log || kind == Activation::Sqrt;
    for (size_t n : sizes_around_vector_widths) {
      const GuardedBuffer x{uniform(n, positive ? 0.01f : -8, 8, n)}, dy{uniform(n, -2, 2, 5)};
      GuardedBuffer y{n}, dx{n};
      kernels().activation.forward(kind, x.data(), y.data(), n);
      const float *kept = ops::derivative_uses_output(kind) ? y.data() : x.data();
      kernels().activation.backward(kind, kept, dy.data(), dx.data(), n);

      Row values, gradients;
      for (size_t i = 0; i < n; ++i) {
        values.push_back(definition(kind, x[i]));
        gradients.push_back(dy[i] * slope(kind, x[i]));
      }
      EXPECT_TRUE(near(y, values, 4 * ulp));
      // x·(1 - σ) multiplies the rounding of a gate near 1 by up to 30, and dy by 2.
      EXPECT_TRUE(near(dx, gradients, 60 * ulp));
    }
  });
}

TEST_P(ActivationKernel, PassesNanOn) {
  for_each_elementwise_kind([&](Activation kind) {
    EXPECT_TRUE(std::isnan(forward(kind, {NAN})[0]));
    EXPECT_TRUE(std::isnan(forward(kind, {-NAN})[0]));
  });
}

TEST_P(ActivationKernel, SaturatesWithoutNan) {
  using enum Activation;
  const FlushDenormals as_in_every_op;
  const Values x{-infinity, -FLT_MAX, -1e20f, 1e20f, FLT_MAX, infinity}, ones(6, 1);
  for (Activation kind : {Relu, Swish, Gelu, TanhGelu, SigmoidGelu, Softplus, Mish, HardSwish}) {
    SCOPED_TRACE(Value<Activation>::print(kind));
    EXPECT_EQ(forward(kind, x), (Values{0, 0, 0, 1e20f, FLT_MAX, infinity}));
    EXPECT_TRUE(near(backward(kind, x, ones), Values{0, 0, 0, 1, 1, 1}, 2 * ulp));
  }
  for (auto [kind, low, high] :
       {std::tuple{Sigmoid, 0.f, 1.f}, {Tanh, -1, 1}, {HardSigmoid, 0, 1}, {Relu6, 0, 6}}) {
    EXPECT_EQ(forward(kind, x), (Values{low, low, low, high, high, high}));
    EXPECT_EQ(backward(kind, x, ones), Values(6, 0));
  }
  EXPECT_EQ(forward(Elu, {-infinity, infinity}), (Values{-1, infinity}));
  EXPECT_EQ(forward(Exp, {-infinity, 0, infinity}), (Values{0, 1, infinity}));
  EXPECT_EQ(forward(Log, {0, 1, infinity}), (Values{-infinity, 0, infinity}));
}

TEST_P(ActivationKernel, TakesTheFlatSideOfAKink) {
  using enum Activation;
  EXPECT_EQ(backward(Relu, {0, -1}, {1, infinity}), (Values{0, 0}));
  EXPECT_EQ(backward(Relu6, {0, 6}, {1, 1}), (Values{0, 0}));
  EXPECT_EQ(backward(HardSigmoid, {-3, 3}, {1, 1}), (Values{0, 0}));
  EXPECT_EQ(backward(HardSwish, {-3, 3}, {1, 1}), (Values{0, 1}));
  EXPECT_EQ(backward(Abs, {0}, {1}), Values{0});
  EXPECT_EQ(forward(Step, {0}), Values{0});
}

TEST_P(ActivationKernel, SoftmaxMatchesItsDefinitionFarFromZero) {
  for (float centre : {0.f, -300.f, 300.f})
    for (size_t n : sizes_around_vector_widths) {
      const GuardedBuffer x{uniform(n, centre - 4, centre + 4, 1)}, dy{uniform(n, -2, 2, 2)};
      GuardedBuffer y{n}, dx{n};
      const SoftmaxTotals totals = kernels().activation.softmax(x.data(), y.data(), n);
      kernels().activation.softmax_backward(y.data(), dy.data(), dx.data(), n);

      const Row p = softmax(Row(x.data(), x.data() + n));
      double mean = 0;
      for (size_t i = 0; i < n; ++i)
        mean += p[i] * dy[i];
      // x - largest is rounded at up to 8, and then come the exponential and the sum.
      for (size_t i = 0; i < n; ++i) {
        ASSERT_NEAR(y[i], p[i], 8 * ulp * p[i]);
        ASSERT_NEAR(dx[i], p[i] * (dy[i] - mean), 32 * ulp * p[i]);
        ASSERT_NEAR(totals.largest + std::log(double{totals.sum}), x[i] - std::log(p[i]), 8 * ulp);
      }
    }
}

TEST_P(ActivationKernel, SoftmaxOfMinusInfinityIsZeroAndOfNanIsNan) {
  Values row(19, -infinity), dy(19, 2);
  kernels().activation.softmax(row.data(), row.data(), row.size());
  kernels().activation.softmax_backward(row.data(), dy.data(), dy.data(), dy.size());
  EXPECT_EQ(row, Values(19, 0));
  EXPECT_EQ(dy, Values(19, 0));

  for (float others : {-infinity, 1.f}) {
    row.assign(19, others);
    row[7] = NAN;
    kernels().activation.softmax(row.data(), row.data(), row.size());
    EXPECT_TRUE(near(row, Values(19, NAN), 0));
  }
}

TEST_P(ActivationKernel, LstmMatchesItsDefinitionInBothDirections) {
  for (size_t n : sizes_around_vector_widths) {
    const Values sums = uniform(4 * n, -4, 4, 1);
    GuardedBuffer gates{sums}, before{uniform(n, -2, 2, 2)}, c{n}, h{n};
    GuardedBuffer dh{uniform(n, -1, 1, 3)}, dc{uniform(n, -1, 1, 4)};

    Row exact_c(n), exact_h(n), d_before(n), d_sums(4 * n);
    for (size_t at = 0; at < n; ++at) {
      const double i = sigmoid(sums[at]), f = sigmoid(sums[n + at]),
                   g = std::tanh(double{sums[2 * n + at]}), o = sigmoid(sums[3 * n + at]);
      exact_c[at] = f * before[at] + i * g;
      const double squashed = std::tanh(exact_c[at]);
      const double total = dc[at] + dh[at] * o * (1 - squashed * squashed);
      exact_h[at] = o * squashed;
      d_before[at] = total * f;
      d_sums[at] = total * g * i * (1 - i);
      d_sums[n + at] = total * before[at] * f * (1 - f);
      d_sums[2 * n + at] = total * i * (1 - g * g);
      d_sums[3 * n + at] = dh[at] * squashed * o * (1 - o);
    }

    const LstmRow row{n, gates.data(), before.data(), c.data()};
    kernels().activation.lstm(row, h.data());
    kernels().activation.lstm_backward(row, dh.data(), dc.data());
    // Each result has a few factors, each good to a few ulps.
    EXPECT_TRUE(near(c, exact_c, 8 * ulp));
    EXPECT_TRUE(near(h, exact_h, 8 * ulp));
    EXPECT_TRUE(near(gates, d_sums, 8 * ulp));
    EXPECT_TRUE(near(dc, d_before, 8 * ulp));
    EXPECT_TRUE(near(dh, Row(n), 0));
  }
}

ON_EVERY_BACKEND(ActivationKernel);

} // namespace
} // namespace nntrainer::test
