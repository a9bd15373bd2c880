#include "nntrainer/tensor/ops/attention.h"

#include "test/support/backends.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <numeric>

namespace nntrainer::test {
namespace {

constexpr size_t batch = 2, heads = 2, key_width = 3, value_width = 2;
constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

/// [batch, heads, rows, width], stored with the heads side by side in each row.
struct Heads {
  Heads(size_t rows, size_t width, uint64_t seed = 0)
      : shape{batch, rows, heads, width},
        memory{seed ? uniform(shape.elements(), -1, 1, seed) : Values(shape.elements(), NAN)},
        view{Tensor{memory.data(), shape}.swapped(1, 2)}, exact(shape.elements()) {}

  double &expected(size_t sample, size_t head, size_t row, size_t column) {
    return exact[&view(sample, head, row, column) - memory.data()];
  }
  /// Sums of up to 300 terms below 1, whose rounding errors mostly cancel.
  testing::AssertionResult is_right() const { return near(memory, exact, 1e-5); }

  Shape shape;
  GuardedBuffer memory;
  Tensor view;
  Row exact;
};

struct Problem {
  size_t queries, keys;
  Heads q{queries, key_width, 1}, k{keys, key_width, 2}, v{keys, value_width, 3};
  Heads mask{queries, keys, 4}, dy{queries, value_width, 5};
  Heads y{queries, value_width}, weights{queries, keys};
  Heads dq{queries, key_width}, dk{keys, key_width}, dv{keys, value_width}, d_mask{queries, keys};

  void run(Cpu &cpu, const ops::AttentionOptions &options) {
    const Shape shape = ops::attention_scratch(cpu, queries, keys);
    GuardedBuffer memory(shape.elements());
    const Tensor scratch{memory.data(), shape};
    const ops::AttentionInputs in{q.view, k.view, v.view, mask.view};
    ops::attention(cpu, in, options, {y.view, weights.view}, scratch);
    ops::attention_backward(cpu, in, options, {dy.view}, {dq.view, dk.view, dv.view, d_mask.view},
                            scratch);
  }

  /// Adds one query's share of every expected value. The weights tell what dropout dropped.
  void define(size_t b, size_t h, size_t i, const ops::AttentionOptions &options) {
    Row scores(keys), dp(keys);
    for (size_t j = 0; j < keys; ++j) {
      scores[j] = options.causal && j > i ? minus_infinity : mask.view(b, h, i, j);
      for (size_t c = 0; c < key_width; ++c)
        scores[j] += double{options.scale} * q.view(b, h, i, c) * k.view(b, h, j, c);
    }
    const Row p = softmax(scores);
    for (size_t j = 0; j < keys; ++j) {
      const bool dropped = options.dropout_rate > 0 && weights.view(b, h, i, j) == 0;
      const double gain = dropped ? 0 : 1 / (1. - options.dropout_rate);
      weights.expected(b, h, i, j) = gain * p[j];
      for (size_t c = 0; c < value_width; ++c) {
        y.expected(b, h, i, c) += gain * p[j] * v.view(b, h, j, c);
        dv.expected(b, h, j, c) += gain * p[j] * dy.view(b, h, i, c);
        dp[j] += gain * dy.view(b, h, i, c) * v.view(b, h, j, c);
      }
    }
    const double mean = std::inner_product(p.begin(), p.end(), dp.begin(), 0.);
    for (size_t j = 0; j < keys; ++j) {
      const double d_score = d_mask.expected(b, h, i, j) = p[j] * (dp[j] - mean);
      for (size_t c = 0; c < key_width; ++c) {
        dq.expected(b, h, i, c) += options.scale * d_score * k.view(b, h, j, c);
        dk.expected(b, h, j, c) += options.scale * d_score * q.view(b, h, i, c);
      }
    }
  }

  void check(Cpu &cpu, const ops::AttentionOptions &options) {
    run(cpu, options);
    for (size_t row = 0; row < batch * heads * queries; ++row)
      define(row / queries / heads, row / queries % heads, row % queries, options);
    for (const Heads *result : {&y, &weights, &dq, &dk, &dv, &d_mask})
      EXPECT_TRUE(result->is_right()) << result->shape.text();
  }
};

using AttentionOp = BackendTest;
ON_EVERY_BACKEND(AttentionOp);

TEST_P(AttentionOp, MatchesItsDefinitionAcrossBlocks) {
  Problem{1, 1}.check(cpu, {});
  Problem{261, 17}.check(cpu, {.scale = 0.5f});
  Problem{65, 257}.check(cpu, {.scale = 2});
}

TEST_P(AttentionOp, CausalMaskHoldsForMoreAndForFewerKeysThanQueries) {
  Problem{131, 135}.check(cpu, {.causal = true});
  Problem{131, 5}.check(cpu, {.causal = true});
}

TEST_P(AttentionOp, BackwardDropsWhatForwardDroppedAndBlocksDiffer) {
  Problem problem{130, 40};
  problem.check(cpu, {.dropout_rate = 0.5f, .random = Random{7}, .weights_after_dropout = true});

  const auto dropped = [&](size_t sample, size_t head, size_t row) {
    std::string marks;
    for (size_t j = 0; j < problem.keys; ++j)
      marks += problem.weights.view(sample, head, row, j) == 0 ? 'x' : '.';
    return marks;
  };
  EXPECT_NE(dropped(0, 0, 0), dropped(1, 0, 0));
  EXPECT_NE(dropped(0, 0, 0), dropped(0, 1, 0));
  EXPECT_NE(dropped(0, 0, 0), dropped(0, 0, 128));
}

TEST_P(AttentionOp, QueryWithEveryKeyMaskedGetsZerosAndPassesNoGradient) {
  Problem problem{3, 19};
  for (size_t j = 0; j < problem.keys; ++j)
    problem.mask.view(1, 0, 2, j) = minus_infinity;
  problem.check(cpu, {});
  EXPECT_EQ(problem.y.view(1, 0, 2, 0), 0);
  EXPECT_EQ(problem.dq.view(1, 0, 2, 0), 0);
}

TEST_P(AttentionOp, RefusesOperandsThatDoNotFit) {
  const Problem p{3, 5};
  EXPECT_TRUE(fails_with(
      [&] {
        ops::attention(cpu, {p.q.view, p.v.view, p.v.view}, {}, {p.y.view}, {});
      },
      {"query 2:2:3:3", "key 2:2:5:2"}));
}

} // namespace
} // namespace nntrainer::test
