#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <bit>

namespace nntrainer::test {
namespace {

const Shape query{2, 1, 1, 3}, value{2, 1, 5, 4}, state{2, 1, 1, 2}, length{2, 1, 1, 1};

const LayerCase with_length{.type = "mol_attention",
                            .properties = "unit=4 | mol_k=2",
                            .inputs = {query, value, state, length},
                            .indices = {3},
                            .index_limit = 6,
                            .outputs_read = 2};

const CheckedLayers checked_mol_attention{
    {"mol_attention", "unit=4 | mol_k=2 | disable_bias=true", {query, value, state}}, with_length};

std::vector<Values> inputs_with(const Values &lengths) {
  return {uniform(6, -1, 1, 1), uniform(40, -1, 1, 2), uniform(4, 0, 2, 3), lengths};
}

TEST(MolAttention, MatchesItsDefinition) {
  LayerHarness layer{with_length};
  EXPECT_EQ(weights_text(layer), "fc_w 3:4, fc_bias 4, fc_proj_w 4:6");
  const auto w = randomize_weights(layer);
  const auto in = inputs_with({5, 2});

  Row context(8), new_state;
  for (size_t b = 0; b < 2; ++b) {
    Row hidden = affine(row_of(in[0], b, 3), w[0], w[1]);
    for (double &each : hidden)
      each = std::tanh(each);
    const Row mixture = affine(hidden, w[2]), shares = softmax({mixture[4], mixture[5]});
    for (size_t k = 0; k < 2; ++k) {
      const double mean = in[2][2 * b + k] + std::exp(mixture[k]);
      const double scale = std::exp(mixture[2 + k]) + 1e-8;
      new_state.push_back(mean);
      for (size_t u = 1; u <= in[3][b]; ++u)
        for (size_t i = 0; i < 4; ++i)
          context[4 * b + i] +=
              shares[k] * (sigmoid((u + 0.5 - mean) / scale) - sigmoid((u - 0.5 - mean) / scale)) *
              in[1][(5 * b + u - 1) * 4 + i];
    }
  }

  // Two short products and three exponentials in a row, each good to a few ulps.
  const auto outputs = layer.forward(in);
  EXPECT_TRUE(near(outputs[0], context, 1e-5));
  EXPECT_TRUE(near(outputs[1], new_state, 1e-5));
}

TEST(MolAttention, ReadsALengthGivenAsTheBitsOfAnInteger) {
  LayerHarness layer{with_length};
  const auto as_floats = layer.forward(inputs_with({4, 2}));
  EXPECT_EQ(layer.forward(inputs_with({std::bit_cast<float>(4), std::bit_cast<float>(2)})),
            as_floats);
  EXPECT_NE(layer.forward(inputs_with({0, 0})), as_floats);
}

TEST(MolAttention, RefusesALengthThatIsNoNumberOfRows) {
  LayerHarness layer{with_length};
  for (const float bad : {6.f, -1.f, 1.5f, NAN, std::bit_cast<float>(6)})
    EXPECT_TRUE(fails_with([&] { layer.forward(inputs_with({1, bad})); }, {"length", "0 to 5"}));
}

TEST(MolAttention, SaysWhichInputDoesNotFit) {
  EXPECT_TRUE(fails_with(
      [] {
        LayerHarness{{"mol_attention", "unit=4 | mol_k=3", {query, value, state}}};
      },
      {"state must be 1:1:3", "1:1:2"}));
}

} // namespace
} // namespace nntrainer::test
