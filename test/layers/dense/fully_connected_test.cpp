#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

const CheckedLayers checked_fully_connected{
    {"fully_connected", "unit=5", {{3, 1, 1, 7}}},
    {"fully_connected", "unit=17 | disable_bias=true", {{2, 2, 3, 4}}},
    {"fully_connected", "unit=5 | lora_rank=2", {{3, 1, 1, 7}}},
    {"fully_connected", "unit=4 | lora_rank=3 | lora_alpha=6", {{2, 2, 3, 5}}},
};

TEST(FullyConnected, ProjectsEachRowAndKeepsTheOtherAxes) {
  LayerHarness layer{{"fully_connected", "unit=3", {{1, 2, 1, 2}}}};
  EXPECT_EQ(weights_text(layer), "weight 2:3, bias 3");
  EXPECT_EQ(layer.output_shape().text(), "1:2:1:3");
  layer.set_weight(0, {1, 2, 3, 4, 5, 6});
  layer.set_weight(1, {10, 20, 30});
  EXPECT_EQ(layer.forward({{1, 0, 2, -1}})[0], (Values{11, 22, 33, 8, 19, 30}));
}

TEST(FullyConnected, AdapterAddsItsProductTimesAlphaOverRank) {
  for (const auto &[alpha, scale] : {std::pair{"", 1.}, {" | lora_alpha=3", 1.5}}) {
    LayerHarness layer{
        {"fully_connected", std::string{"unit=3 | lora_rank=2"} + alpha, {{1, 1, 1, 4}}}};
    EXPECT_EQ(weights_text(layer), "weight 4:3, bias 3, loraA 4:2, loraB 2:3");
    const auto w = randomize_weights(layer);
    const Values x = uniform(4, -1, 1, 1);

    Row expected = affine(row_of(x, 0, 4), w[0], w[1]);
    const Row update = affine(affine(row_of(x, 0, 4), w[2]), w[3]);
    for (size_t i = 0; i < 3; ++i)
      expected[i] += scale * update[i];
    // A dozen roundings of values near 1.
    EXPECT_TRUE(near(layer.forward({x})[0], expected, 2e-6));
  }
}

TEST(FullyConnected, NewAdapterChangesNothingAndTrainsAlone) {
  LayerHarness layer{{"fully_connected", "unit=2 | lora_rank=1", {{1, 1, 1, 2}}}};
  layer.set_weight(0, {1, 2, 3, 4});
  EXPECT_EQ(layer.forward({{1, 1}})[0], (Values{4, 6}));

  const auto gradients = layer.backward({{1, 2}}).weights;
  EXPECT_TRUE(gradients[0].empty());
  EXPECT_TRUE(gradients[1].empty());
  EXPECT_NE(gradients[2][0], 0);
}

TEST(FullyConnected, NeedsAUnitOfAtLeastOne) {
  const auto make = [](const char *properties) {
    return [=] { LayerHarness{{"fully_connected", properties, {{1, 1, 1, 2}}}}; };
  };
  EXPECT_TRUE(fails_with(make(""), {"needs unit"}));
  EXPECT_TRUE(fails_with(make("unit=0"), {"unit", "at least 1"}));
}

} // namespace
} // namespace nntrainer::test
