#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

const std::string multi_head = "multi_head_attention";
const Shape query{2, 1, 3, 4}, key{2, 1, 5, 3}, value{2, 1, 5, 2};

const CheckedLayers checked_attention_layers{
    {"attention", "", {{2, 1, 3, 4}, {2, 1, 5, 4}}},
    {"attention", "scaled_dot_product=true", {{2, 2, 3, 4}, {2, 2, 5, 3}, {2, 2, 5, 4}}},
    {"attention", "causal_mask=true", {{2, 1, 3, 4}, {2, 1, 5, 4}}},
    {"attention", "num_heads=2 | scale=0.7", {query, value, {2, 1, 5, 4}, {2, 2, 3, 5}}},
    {"attention", "num_heads=2", {query, value, {2, 1, 5, 4}, {2, 1, 1, 5}}},
    {multi_head, "num_heads=2", {query, key, value}},
    {multi_head,
     "num_heads=3 | projected_key_dim=2 | projected_value_dim=1 | output_shape=5 | "
     "disable_bias=true",
     {query, key, value, {2, 3, 3, 5}}},
    {multi_head, "num_heads=2 | dropout_rate=0.3", {query, key, value, {2, 1, 1, 5}}},
    {multi_head,
     "num_heads=2 | dropout_rate=0.3 | return_attention_weight=before",
     {query, key, value}},
    {multi_head,
     "num_heads=2 | dropout_rate=0.3 | return_attention_weight=after | "
     "average_attention_weight=false",
     {query, key, value}},
    {"positional_encoding", "max_timestep=9", {{2, 2, 3, 5}}},
};

/// Three short products and a softmax, each good to a few ulps.
constexpr double tolerance = 1e-5;

auto making(const LayerCase &layer) {
  return [=] { LayerHarness{layer}; };
}

TEST(Attention, TakesQueryValueKeyInThatOrderAndDoesNotScaleByDefault) {
  const std::vector<Shape> shapes{{1, 1, 1, 4}, {1, 1, 2, 1}, {1, 1, 2, 4}};
  const std::vector<Values> inputs{{2, 0, 0, 0}, {10, 20}, {0, 0, 0, 0, 1, 0, 0, 0}};
  LayerHarness plain{{"attention", "", shapes}};
  LayerHarness scaled{{"attention", "scaled_dot_product=true", shapes}};
  EXPECT_TRUE(near(plain.forward(inputs)[0], Row{10 + 10 * sigmoid(2)}, tolerance));
  EXPECT_TRUE(near(scaled.forward(inputs)[0], Row{10 + 10 * sigmoid(1)}, tolerance));
}

TEST(Attention, CausalMaskHidesLaterRows) {
  LayerHarness layer{{"attention", "causal_mask=true", {{1, 1, 3, 1}, {1, 1, 3, 1}}}};
  EXPECT_TRUE(near(layer.forward({{0, 0, 0}, {2, 4, 12}})[0], Row{2, 3, 6}, tolerance));
}

TEST(Attention, HeadsAreColumnBlocksWithMasksOfTheirOwn) {
  LayerHarness layer{{"attention",
                      "num_heads=2 | scale=0.5",
                      {{1, 1, 1, 2}, {1, 1, 2, 2}, {1, 1, 2, 2}, {1, 2, 1, 2}}}};
  const auto y = layer.forward({{2, 2}, {10, 30, 20, 40}, {0, 0, 1, 1}, {0, 0, 0, -INFINITY}});
  EXPECT_TRUE(near(y[0], Row{10 + 10 * sigmoid(1), 30}, tolerance));
}

TEST(Attention, SaysWhichInputsDoNotFit) {
  EXPECT_TRUE(fails_with(making({"attention", "num_heads=3", {query, query}}), {"3", "1:3:4"}));
  EXPECT_TRUE(
      fails_with(making({"attention", "", {query, query, query, query}}), {"mask", "1:3:3"}));
  EXPECT_TRUE(fails_with(making({"attention", "", {query, key}}), {"width", "1:3:4", "1:5:3"}));
  EXPECT_TRUE(
      fails_with(making({"attention", "", {query, value, query}}), {"rows", "1:5:2", "1:3:4"}));
}

TEST(MultiHeadAttention, MatchesItsDefinition) {
  LayerHarness layer{{multi_head,
                      "num_heads=2 | projected_value_dim=3 | return_attention_weight=before",
                      {query, key, value, {2, 2, 3, 5}}}};
  EXPECT_EQ(weights_text(layer),
            "query_fc_weight 4:4, query_fc_bias 4, key_fc_weight 3:4, key_fc_bias 4, "
            "value_fc_weight 2:6, value_fc_bias 6, fc_weight 6:4, fc_bias 4");
  const auto w = randomize_weights(layer);
  const std::vector<Values> in{uniform(24, -1, 1, 1), uniform(30, -1, 1, 2), uniform(20, -1, 1, 3),
                               uniform(60, -1, 1, 4)};
  const auto project = [&](size_t input, size_t row) {
    return affine(row_of(in[input], row, 4 - input), w[2 * input], w[2 * input + 1]);
  };

  Row output, mean_weights(30);
  for (size_t row = 0; row < 6; ++row) {
    const size_t sample = row / 3;
    const Row q = project(0, row);
    Row context(6);
    for (size_t head = 0; head < 2; ++head) {
      Row scores = row_of(in[3], (sample * 2 + head) * 3 + row % 3, 5);
      for (size_t j = 0; j < 5; ++j)
        for (size_t i = 2 * head; i < 2 * head + 2; ++i)
          scores[j] += q[i] * project(1, sample * 5 + j)[i] / std::sqrt(2.);
      const Row p = softmax(scores);
      for (size_t j = 0; j < 5; ++j) {
        mean_weights[row * 5 + j] += p[j] / 2;
        for (size_t i = 3 * head; i < 3 * head + 3; ++i)
          context[i] += p[j] * project(2, sample * 5 + j)[i];
      }
    }
    append(output, affine(context, w[6], w[7]));
  }

  const auto outputs = layer.forward(in);
  EXPECT_TRUE(near(outputs[0], output, tolerance));
  EXPECT_TRUE(near(outputs[1], mean_weights, tolerance));
}

TEST(MultiHeadAttention, DropsWeightsOnlyInTraining) {
  // Queries of zero weigh all 64 keys alike.
  const auto weights = [](const std::string &when, bool training) {
    const Shape keys{1, 1, 64, 1};
    LayerHarness layer{{multi_head,
                        "dropout_rate=0.5 | disable_bias=true | return_attention_weight=" + when,
                        {{1, 1, 1, 1}, keys, keys}}};
    return layer.forward({{0}, Values(64, 1), Values(64, 1)}, training)[1];
  };
  EXPECT_EQ(weights("before", true), Values(64, 1.f / 64));
  EXPECT_EQ(weights("after", false), Values(64, 1.f / 64));
  const Values dropped = weights("after", true);
  const auto zeros = std::ranges::count(dropped, 0.f);
  EXPECT_EQ(std::ranges::count(dropped, 2.f / 64), 64 - zeros);
  EXPECT_TRUE(zeros > 16 && zeros < 48) << zeros;
}

TEST(MultiHeadAttention, ADropoutThatIsOffLetsTheBatchBeSplit) {
  const auto needs_whole_batch = [](const std::string &rate) {
    const LayerHarness layer{{multi_head, "dropout_rate=" + rate, {query, key, value}}};
    return layer.spec().needs_whole_batch;
  };
  EXPECT_FALSE(needs_whole_batch("0.001"));
  EXPECT_TRUE(needs_whole_batch("0.002"));
}

TEST(MultiHeadAttention, SaysWhichInputsDoNotFit) {
  EXPECT_TRUE(fails_with(making({multi_head, "", {query, key}}), {"3 to 4 inputs"}));
  EXPECT_TRUE(fails_with(making({multi_head, "", {{2, 2, 3, 4}, key, value}}), {"1:T:w", "2:3:4"}));
  EXPECT_TRUE(fails_with(making({multi_head, "", {query, key, query}}), {"1:5:3", "1:3:4"}));
  EXPECT_TRUE(fails_with(making({multi_head, "num_heads=3", {query, key, value}}),
                         {"3 heads", "width of 4", "projected_key_dim"}));
  EXPECT_TRUE(fails_with(making({multi_head, "num_heads=2", {query, key, value, {2, 2, 5, 3}}}),
                         {"mask must be 2:3:5", "2:5:3"}));
}

TEST(PositionalEncoding, AddsSinesAndCosinesFarIntoASequence) {
  constexpr size_t rows = 5000, width = 7;
  LayerHarness layer{{"positional_encoding", "max_timestep=5000", {{2, 1, rows, width}}}};
  const Values x = uniform(2 * rows * width, -1, 1, 1);
  Row expected(x.begin(), x.end());
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t row = i / width % rows, column = i % width;
    const double angle = row / std::pow(10000., static_cast<double>(column - column % 2) / width);
    expected[i] += column % 2 ? std::cos(angle) : std::sin(angle);
  }
  // The wave and the sum are each rounded once.
  EXPECT_TRUE(near(layer.forward({x})[0], expected, 2e-7));
}

TEST(PositionalEncoding, RefusesMoreRowsThanMaxTimestep) {
  EXPECT_TRUE(fails_with(making({"positional_encoding", "max_timestep=2", {query}}),
                         {"max_timestep is 2", "3 rows"}));
}

} // namespace
} // namespace nntrainer::test
