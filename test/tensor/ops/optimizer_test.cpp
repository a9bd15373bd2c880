#include "nntrainer/tensor/ops/optimizer.h"
#include "test/support/backends.h"
#include "test/support/definitions.h"

namespace nntrainer::test {
namespace {

/// Half a dozen roundings of values near 1.
constexpr double tolerance = 4e-7;

struct Arguments {
  explicit Arguments(size_t n)
      : weight{uniform(n, -1, 1, 1)}, gradient{uniform(n, -1, 1, 2)}, first{uniform(n, -1, 1, 3)},
        second{uniform(n, 0.1f, 1, 4)} {}

  GuardedBuffer weight, gradient, first, second;
};

Tensor view(GuardedBuffer &buffer) { return {buffer.data(), {buffer.size()}}; }

/// The small sizes, and one that threads share.
std::vector<size_t> sizes() {
  std::vector<size_t> all(std::begin(sizes_around_vector_widths),
                          std::end(sizes_around_vector_widths));
  all.push_back(40'001);
  return all;
}

using OptimizerOp = BackendTest;

TEST_P(OptimizerOp, SgdMatchesItsDefinition) {
  for (float momentum : {0.f, 0.9f})
    for (size_t n : sizes()) {
      Arguments a{n};
      Row weight, velocity;
      for (size_t i = 0; i < n; ++i) {
        const double change = momentum * a.first[i] + 0.5 * a.gradient[i] + 0.1 * a.weight[i];
        velocity.push_back(momentum > 0 ? change : a.first[i]);
        weight.push_back(a.weight[i] - 0.3 * change);
      }
      ops::sgd_step(cpu, {0.5f, 0.1f, momentum, 0.3f}, view(a.weight), view(a.gradient),
                    momentum > 0 ? view(a.first) : Tensor{});
      EXPECT_TRUE(near(a.weight, weight, tolerance));
      EXPECT_TRUE(near(a.first, velocity, tolerance));
    }
}

TEST_P(OptimizerOp, AdamMatchesItsDefinition) {
  for (size_t n : sizes()) {
    Arguments a{n};
    Row weight, mean, variance;
    for (size_t i = 0; i < n; ++i) {
      const double g = 0.5 * a.gradient[i] + 0.1 * a.weight[i];
      mean.push_back(0.8 * a.first[i] + 0.2 * g);
      variance.push_back(0.9 * a.second[i] + 0.1 * g * g);
      weight.push_back(0.95 * a.weight[i] - 0.3 * mean[i] / (std::sqrt(variance[i]) + 0.01));
    }
    ops::adam_step(cpu, {0.5f, 0.1f, 0.8f, 0.9f, 0.95f, 0.3f, 0.01f}, view(a.weight),
                   view(a.gradient), view(a.first), view(a.second));
    EXPECT_TRUE(near(a.weight, weight, tolerance));
    EXPECT_TRUE(near(a.first, mean, tolerance));
    EXPECT_TRUE(near(a.second, variance, tolerance));
  }
}

ON_EVERY_BACKEND(OptimizerOp);

} // namespace
} // namespace nntrainer::test
