#include "nntrainer/tensor/ops/causal_attention.h"

#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"
#include "test/tensor/quantized_support.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer::test {
namespace {

using Doubles = std::vector<double>;

struct Case {
  size_t sequences, tokens, heads, key_heads, head_size, window = 0;
  bool sinks = false;
};

/// Groups of one to nine heads, head sizes around the vector widths, and lengths and windows on
/// both sides of a tile.
constexpr Case cases[] = {
    {1, 1, 1, 1, 1},
    {2, 5, 2, 2, 3, 0, true},
    {1, 70, 9, 3, 17},
    {3, 33, 4, 2, 8, 1},
    {1, 210, 1, 1, 5, 97, true},
    {1, 40, 9, 1, 16, 7, true},
    {1, 200, 2, 1, 12, 0, true},
    {1, 20, 2, 2, 80},
};

/// Multiples of 1/256, which FP16 holds exactly.
std::vector<float> exact_halves(size_t n, uint64_t seed) {
  std::vector<float> values = uniform(n, -2, 2, seed);
  for (float &value : values)
    value = std::round(value * 256) / 256;
  return values;
}

struct Problem {
  explicit Problem(const Case &c)
      : c{c}, query_shape{c.sequences, c.tokens, c.heads, c.head_size},
        key_shape{query_shape.with(2, c.key_heads)},
        query{uniform(query_shape.elements(), -2, 2, 1)},
        key{exact_halves(key_shape.elements(), 2)}, value{exact_halves(key_shape.elements(), 3)},
        sinks{uniform(c.heads, -1, 4, 4)}, dy{uniform(query.size(), -1, 1, 5)},
        options{1 / std::sqrt(static_cast<float>(c.head_size)), c.window} {}

  ops::CausalInputs inputs() {
    return {{query.data(), query_shape},
            {key.data(), key_shape},
            {value.data(), key_shape},
            {c.sinks ? sinks.data() : nullptr, {c.heads}}};
  }

  Case c;
  Shape query_shape, key_shape;
  GuardedBuffer query, key, value, sinks, dy;
  ops::CausalOptions options;
};

/// The definition and its derivatives, one query at a time.
struct Exact {
  explicit Exact(const Problem &p)
      : y(p.query.size()), d_query(y), d_key(p.key.size()), d_value(d_key), d_sinks(p.c.heads) {
    for (size_t row = 0; row < p.c.sequences * p.c.tokens * p.c.heads; ++row)
      add_query(p, row);
  }

  void add_query(const Problem &p, size_t row) {
    const Case &c = p.c;
    const size_t n = c.head_size, head = row % c.heads, token = row / c.heads % c.tokens;
    const size_t seen = c.window ? std::min(c.window, token + 1) : token + 1;
    const auto key_at = [&](size_t back) {
      return ((row / c.heads - back) * c.key_heads + head / (c.heads / c.key_heads)) * n;
    };
    const float *q = p.query.data() + row * n, *dy = p.dy.data() + row * n;
    const float *keys = p.key.data(), *values = p.value.data();

    Doubles weights(seen + 1, c.sinks ? p.sinks[head] : -INFINITY), slopes(seen);
    for (size_t j = 0; j < seen; ++j) {
      weights[j] = p.options.scale * std::inner_product(q, q + n, keys + key_at(j), 0.);
      slopes[j] = std::inner_product(dy, dy + n, values + key_at(j), 0.);
    }
    const double largest = std::ranges::max(weights);
    double sum = 0;
    for (double &weight : weights)
      sum += weight = std::exp(weight - largest);
    const double mean = std::inner_product(slopes.begin(), slopes.end(), weights.begin(), 0.) / sum;

    d_sinks[head] -= weights[seen] / sum * mean;
    for (size_t j = 0; j < seen; ++j) {
      const double share = weights[j] / sum, d_dot = share * (slopes[j] - mean) * p.options.scale;
      for (size_t i = 0, k = key_at(j); i < n; ++i, ++k) {
        y[row * n + i] += share * values[k];
        d_query[row * n + i] += d_dot * keys[k];
        d_key[k] += d_dot * q[i];
        d_value[k] += share * dy[i];
      }
    }
  }

  Doubles y, d_query, d_key, d_value, d_sinks;
};

struct Scratch {
  explicit Scratch(const Shape &shape) : memory{shape.elements()}, tensor{memory.data(), shape} {}

  GuardedBuffer memory;
  Tensor tensor;
};

/// A score is up to about 8, so its own rounding moves a probability by a few times 1e-6.
constexpr double tolerance = 1e-5;

class CausalAttention : public BackendTest {};

TEST_P(CausalAttention, BothPassesMatchTheDefinition) {
  for (const Case &c : cases) {
    Problem p{c};
    SCOPED_TRACE(p.query_shape.text());
    const Exact exact{p};
    const Scratch y{p.query_shape}, totals{p.query_shape.with(3, 2)};
    ops::causal_attention(cpu, p.inputs(), p.options, y.tensor, totals.tensor,
                          Scratch{ops::causal_attention_scratch(cpu, p.query_shape)}.tensor);
    EXPECT_TRUE(near(y.memory, exact.y, tolerance));

    const Scratch d_query{p.query_shape}, d_key{p.key_shape}, d_value{p.key_shape};
    const Scratch d_sinks{{c.heads}};
    ops::causal_attention_backward(
        cpu, p.inputs(), p.options, y.tensor, totals.tensor, {p.dy.data(), p.query_shape},
        {d_query.tensor, d_key.tensor, d_value.tensor, c.sinks ? d_sinks.tensor : Tensor{}},
        Scratch{ops::causal_attention_backward_scratch(cpu, p.query_shape, p.key_shape)}.tensor);
    EXPECT_TRUE(near(d_query.memory, exact.d_query, tolerance));
    EXPECT_TRUE(near(d_key.memory, exact.d_key, tolerance));
    EXPECT_TRUE(near(d_value.memory, exact.d_value, tolerance));
    EXPECT_TRUE(!c.sinks || near(d_sinks.memory, exact.d_sinks, tolerance));
  }
}

TEST_P(CausalAttention, AQueryWithNothingToSeeGivesZerosAndNoGradient) {
  Problem p{{1, 3, 1, 1, 1}};
  std::fill_n(p.query.data(), 3, 3e30f);
  std::fill_n(p.key.data(), 3, -3e30f);
  const Scratch y{p.query_shape}, totals{{3, 2}}, d_query{p.query_shape}, d_value{p.key_shape};
  ops::causal_attention(cpu, p.inputs(), p.options, y.tensor, totals.tensor,
                        Scratch{ops::causal_attention_scratch(cpu, p.query_shape)}.tensor);
  ops::causal_attention_backward(
      cpu, p.inputs(), p.options, y.tensor, totals.tensor, {p.dy.data(), p.query_shape},
      {.query = d_query.tensor, .value = d_value.tensor},
      Scratch{ops::causal_attention_backward_scratch(cpu, p.query_shape, p.key_shape)}.tensor);
  for (const Scratch *result : {&y, &d_query, &d_value})
    EXPECT_TRUE(near(result->memory, Doubles(3), 0));
}

ON_EVERY_BACKEND(CausalAttention);

class CachedAttention : public BackendTest {
protected:
  /// Feeds the first sequence in chunks of `chunk` tokens, into a cache that it fills.
  std::vector<float> decode(Problem &p, size_t chunk) { return decode(p, chunk, p.c.tokens); }

  std::vector<float> decode(Problem &p, size_t chunk, size_t capacity) {
    const Shape shape = ops::cache_shape(p.key_shape, capacity);
    const Stored keys{DataType::FP16, shape}, values{DataType::FP16, shape};
    std::ranges::fill(keys.tensor.bytes(), std::byte{});
    std::ranges::fill(values.tensor.bytes(), std::byte{});
    const Scratch y{p.query_shape.with(0, 1)};
    const Scratch scratch{ops::causal_attention_scratch(cpu, p.query_shape)};
    const ops::CausalInputs in = p.inputs();
    for (size_t position = 0; position < p.c.tokens; position += chunk) {
      const auto part = [&](const Tensor &all) {
        return all.slice(0, 0, 1).slice(1, position, std::min(chunk, p.c.tokens - position));
      };
      ops::cached_attention(cpu, {part(in.query), part(in.key), part(in.value), in.sinks},
                            p.options, {keys.tensor, values.tensor}, position, part(y.tensor),
                            scratch.tensor);
    }
    return {y.memory.data(), y.memory.data() + y.memory.size()};
  }
};

TEST_P(CachedAttention, MatchesTheDefinitionAloneInChunksAndAsOnePrompt) {
  for (Case c : cases) {
    c.sequences = 1;
    Problem p{c};
    const Exact exact{p};
    for (size_t chunk : {size_t{1}, size_t{13}, c.tokens})
      EXPECT_TRUE(near(decode(p, chunk), exact.y, tolerance))
          << p.query_shape.text() << " in chunks of " << chunk;
  }
}

TEST_P(CachedAttention, ScoresBeyondTheRangeOfHalvesStayRight) {
  Problem p{{1, 4, 2, 1, 64}};
  std::fill_n(p.query.data(), p.query.size(), 40.f);
  std::fill_n(p.key.data(), p.key.size(), 40.f);
  p.options.scale = 1;
  for (size_t chunk : {1, 4})
    EXPECT_TRUE(near(decode(p, chunk), Exact{p}.y, tolerance));
}

TEST_P(CachedAttention, KeysAndValuesBeyondTheRangeOfHalvesSaturate) {
  Problem p{{1, 2, 1, 1, 2}};
  std::ranges::copy(std::array{0.f, 1.f, 0.f, 1.f}, p.query.data());
  std::ranges::copy(std::array{1e6f, 0.f, -1e6f, 0.f}, p.key.data());
  std::ranges::copy(std::array{1e5f, -3e38f, 0.f, 0.f}, p.value.data());
  for (size_t chunk : {1, 2})
    EXPECT_TRUE(near(decode(p, chunk), Doubles{65504, -65504, 32752, -32752}, tolerance));
}

TEST_P(CachedAttention, RefusesTokensPastItsCapacity) {
  Problem p{{1, 6, 1, 1, 2}};
  EXPECT_TRUE(fails_with([&] { decode(p, 3, 5); }, {"3 tokens after 3", "context of 5"}));
}

TEST_P(CachedAttention, MixedPrecisionStaysWithinItsRounding) {
  cpu.mixed_precision = true;
  for (Case c : cases) {
    c.sequences = 1;
    Problem p{c};
    // BF16 moves a score of about 8 by up to 0.03, and values of up to 2 by 0.008.
    EXPECT_TRUE(near(decode(p, 37), Exact{p}.y, 3e-2)) << p.query_shape.text();
  }
}

ON_BACKENDS(CachedAttention, quantized_backends());

} // namespace
} // namespace nntrainer::test
