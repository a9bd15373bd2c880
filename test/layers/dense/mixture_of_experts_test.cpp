#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer::test {
namespace {

const CheckedLayers checked_mixture_of_experts{
    {"mixture_of_experts", "experts=4 | experts_per_token=2 | unit=5", {{2, 1, 2, 6}}},
    // Two rows leave most experts idle.
    {"mixture_of_experts",
     "experts=5 | experts_per_token=1 | unit=3 | normalize=false",
     {{2, 1, 1, 4}}},
    {"mixture_of_experts",
     "experts=3 | experts_per_token=2 | unit=4 | bias=true | swiglu_limit=7",
     {{2, 1, 2, 5}}}};

using Doubles = std::vector<double>;

Doubles times(const Doubles &x, const Tensor &matrix) {
  Doubles y(matrix.size(1));
  for (size_t i = 0; i < x.size(); ++i)
    for (size_t j = 0; j < y.size(); ++j)
      y[j] += x[i] * matrix(i, j);
  return y;
}

Doubles mixture(const LayerHarness &layer, const Doubles &x, size_t chosen, bool normalize) {
  const Doubles scores = times(x, layer.weight(0));
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](size_t e) { return scores[e]; });
  double total = 0;
  for (size_t rank = 0; rank < (normalize ? chosen : order.size()); ++rank)
    total += std::exp(scores[order[rank]]);

  Doubles y(x.size());
  for (size_t e : std::span{order}.first(chosen)) {
    Doubles hidden = times(x, layer.weight(1 + 3 * e));
    const Doubles up = times(x, layer.weight(2 + 3 * e));
    for (size_t j = 0; j < hidden.size(); ++j)
      hidden[j] *= up[j] / (1 + std::exp(-hidden[j]));
    const Doubles output = times(hidden, layer.weight(3 + 3 * e));
    for (size_t j = 0; j < y.size(); ++j)
      y[j] += std::exp(scores[e]) / total * output[j];
  }
  return y;
}

TEST(MixtureOfExperts, MatchesItsDefinition) {
  constexpr size_t rows = 70, width = 9;
  for (const bool normalize : {true, false}) {
    LayerHarness layer{
        {"mixture_of_experts",
         fmt::format("experts=6 | experts_per_token=3 | unit=7 | normalize={}", normalize),
         {{2, 1, rows / 2, width}}}};
    const Values x = uniform(rows * width, -2, 2, 1);
    Doubles expected;
    for (auto row = x.begin(); row != x.end(); row += width)
      std::ranges::copy(mixture(layer, {row, row + width}, 3, normalize),
                        std::back_inserter(expected));
    EXPECT_TRUE(near(layer.forward({x})[0], expected, 1e-5));
  }
}

TEST(MixtureOfExperts, NeedsEnoughExperts) {
  EXPECT_TRUE(fails_with(
      [] {
        LayerHarness{
            {"mixture_of_experts", "experts=2 | experts_per_token=3 | unit=1", {{1, 1, 1, 2}}}};
      },
      {"experts_per_token is 3", "2 experts"}));
}

} // namespace
} // namespace nntrainer::test
