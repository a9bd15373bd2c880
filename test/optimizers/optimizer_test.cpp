#include "nntrainer/optimizers/optimizer.h"

#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <cmath>
#include <functional>

namespace nntrainer::test {
namespace {

constexpr float rate = 0.05f, scale = 0.5f, l2 = 0.02f, decay = 0.1f;

struct Scalar {
  double w, m = 0, v = 0;
};
using Definition = std::function<void(Scalar &, double gradient, double t)>;

/// Runs five steps of an optimizer beside its definition.
void expect_follows(std::string_view type, std::vector<Setting> keys, const Definition &define) {
  constexpr size_t n = 37;
  const Section section{"optimizer", std::move(keys)};
  SectionReader reader{section};
  const auto optimizer = find_optimizer_type(type).create(reader);
  reader.finish(type);

  std::vector<float> weight = uniform(n, -1, 1, 1), first(n), second(n);
  const Tensor state[] = {{first.data(), {n}}, {second.data(), {n}}};
  std::vector<Scalar> exact;
  exact.reserve(n);
  for (float w : weight)
    exact.push_back({w});

  Cpu cpu{1};
  for (size_t step = 0; step < 5; ++step) {
    std::vector<float> gradient = uniform(n, -1, 1, 10 + step);
    optimizer->apply(cpu, {{weight.data(), {n}},
                           {gradient.data(), {n}},
                           std::span{state}.first(optimizer->state_names().size()),
                           step,
                           rate,
                           scale,
                           l2,
                           decay});
    for (size_t i = 0; i < n; ++i)
      define(exact[i], scale * gradient[i] + l2 * exact[i].w, static_cast<double>(step + 1));
  }
  for (size_t i = 0; i < n; ++i)
    EXPECT_NEAR(weight[i], exact[i].w, 1e-5); // a few roundings in each step
}

void update_moments(Scalar &s, double g) {
  s.m = 0.9 * s.m + 0.1 * g;
  s.v = 0.999 * s.v + 0.001 * g * g;
}

double adam_change(const Scalar &s, double t, double epsilon) {
  return rate * std::sqrt(1 - std::pow(0.999, t)) / (1 - std::pow(0.9, t)) * s.m /
         (std::sqrt(s.v) + epsilon);
}

TEST(Optimizer, Sgd) {
  expect_follows("sgd", {}, [](Scalar &s, double g, double) { s.w -= rate * (g + decay * s.w); });
}

TEST(Optimizer, SgdWithMomentum) {
  expect_follows("SGD", {{"momentum", "0.8"}}, [](Scalar &s, double g, double) {
    s.m = 0.8 * s.m + g + decay * s.w;
    s.w -= rate * s.m;
  });
}

// A large epsilon shows where each form puts it.
TEST(Optimizer, Adam) {
  expect_follows("adam", {{"epsilon", "0.01"}}, [](Scalar &s, double g, double t) {
    update_moments(s, g + decay * s.w);
    s.w -= adam_change(s, t, 0.01);
  });
}

TEST(Optimizer, AdamAsInPyTorch) {
  expect_follows("adam", {{"epsilon", "0.01"}, {"torch_ref", "true"}},
                 [](Scalar &s, double g, double t) {
                   update_moments(s, g + decay * s.w);
                   s.w -= rate / (1 - std::pow(0.9, t)) * s.m /
                          (std::sqrt(s.v / (1 - std::pow(0.999, t))) + 0.01);
                 });
}

TEST(Optimizer, AdamWShrinksWeightsInPlaceOfTheLayersDecay) {
  expect_follows("adamw", {{"epsilon", "0.01"}, {"weight_decay", "0.3"}, {"torch_ref", "true"}},
                 [](Scalar &s, double g, double t) {
                   update_moments(s, g);
                   s.w = s.w * (1 - rate * 0.3) - adam_change(s, t, 0.01);
                 });
}

TEST(Optimizer, AnUnknownTypeGetsTheNearest) {
  EXPECT_TRUE(fails_with([] { find_optimizer_type("adma"); }, {"did you mean \"adam\""}));
}

} // namespace
} // namespace nntrainer::test
