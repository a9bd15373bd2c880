#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

const Shape shape{3, 6, 2, 5};
/// A few roundings of values near 1.
constexpr double tolerance = 5e-7;

const CheckedLayers checked_normalization{
    {"batch_normalization", "", {shape}},
    {"batch_normalization", "", {{9, 1, 1, 19}}},
    {"batch_normalization", "axis=2 | epsilon=0.1", {shape}},
    {"batch_normalization", "axis=3", {shape}},
    {"group_normalization", "groups=1", {shape}},
    {"group_normalization", "groups=2", {shape}},
    {"group_normalization", "groups=6", {shape}},
    {"layer_normalization", "axis=1", {shape}},
    {"layer_normalization", "axis=3", {shape}},
    {"layer_normalization", "axis=3,1", {shape}},
    {"layer_normalization", "axis=1,2,3 | epsilon=0.1", {shape}},
    {"rms_norm", "", {shape}},
    {"rmsnorm", "epsilon=0.5", {{2, 1, 1, 19}}},
    {"l2_normalization", "", {shape}},
    {"l2_normalization", "axis=1,2", {shape}},
    {"l2_normalization", "epsilon=10", {shape}},
};

TEST(BatchNormalization, TrainsOnTheBatchAndInfersFromTheAverages) {
  LayerHarness layer{{"batch_normalization", "momentum=0.75 | epsilon=3", {{2, 2, 1, 1}}}};
  EXPECT_EQ(weights_text(layer),
            "moving_mean 1:2:1:1, moving_variance 1:2:1:1, gamma 1:2:1:1, beta 1:2:1:1");
  layer.set_weight(2, {2, 1});
  layer.set_weight(3, {10, 0});

  // The channels have means 2 and 4, and biased variances 1 and 0.
  EXPECT_EQ(layer.forward({{1, 4, 3, 4}})[0], (Values{9, 0, 11, 0}));
  const Values inferred = layer.forward({{2.5, 1}}, false)[0];
  EXPECT_EQ(inferred, (Values{12, 0}));
  EXPECT_TRUE(near(layer.weight(0).values(), Row{0.5, 1}, 0));
  EXPECT_TRUE(near(layer.weight(1).values(), Row{1, 0.75}, 0));
}

TEST(BatchNormalization, TakesTheWidthOfAnInputWithOneChannel) {
  LayerHarness layer{{"batch_normalization", "epsilon=3", {{1, 1, 2, 2}}}};
  EXPECT_EQ(layer.weight(0).shape().text(), "2");
  EXPECT_EQ(layer.forward({{1, 7, 3, 5}})[0], (Values{-0.5, 0.5, 0.5, -0.5}));
}

TEST(BatchNormalization, AShortBatchFitsTheScratchOfAFullOne) {
  LayerHarness layer{{"batch_normalization", "", {{7, 8, 40, 50}}}};
  for (size_t batch = 1; batch <= 7; ++batch) {
    const Values constant(batch * 8 * 40 * 50, 3);
    EXPECT_EQ(layer.forward({constant})[0], Values(constant.size(), 0));
  }
}

TEST(GroupNormalization, SharesStatisticsAmongNeighbouringChannelsOfASample) {
  LayerHarness layer{{"group_normalization", "groups=2 | epsilon=3", {{2, 4, 1, 1}}}};
  EXPECT_EQ(weights_text(layer), "gamma 1:4:1:1, beta 1:4:1:1");
  layer.set_weight(0, {2, 4, 6, 8});
  layer.set_weight(1, {0, 0, 0, 10});
  for (bool training : {true, false})
    EXPECT_EQ(layer.forward({{1, 3, 9, 7, 5, 5, 0, 2}}, training)[0],
              (Values{-1, 2, 3, 6, 0, 0, -3, 14}));
}

TEST(LayerNormalization, WeightsFollowTheListedAxes) {
  LayerHarness layer{{"layer_normalization", "axis=3,1 | epsilon=3", {{1, 2, 2, 2}}}};
  EXPECT_EQ(weights_text(layer), "gamma 1:2:1:2, beta 1:2:1:2");
  layer.set_weight(0, {2, 4, 6, 8});
  layer.set_weight(1, {0, 10, 0, 0});
  EXPECT_EQ(layer.forward({{1, 3, 7, 7, 3, 1, 5, 5}})[0], (Values{-1, 12, 1, 12, 3, -4, -3, -4}));
}

TEST(RmsNorm, ScalesWithoutCentring) {
  LayerHarness layer{{"rms_norm", "epsilon=3.5", {{1, 1, 1, 2}}}};
  EXPECT_EQ(weights_text(layer), "gamma 2");
  layer.set_weight(0, {2, -1});
  EXPECT_EQ(layer.forward({{3, 4}})[0], (Values{1.5, -1}));
}

TEST(L2Normalization, GivesUnitLengthAndLeavesZerosAlone) {
  LayerHarness layer{{"l2_normalization", "axis=1", {{1, 2, 1, 3}}}};
  EXPECT_EQ(layer.weight_count(), 0);
  EXPECT_TRUE(near(layer.forward({{3, 0, 3e-9f, -4, 0, 4e-9f}})[0], Row{0.6, 0, 0.6, -0.8, 0, 0.8},
                   tolerance));
}

TEST(Normalization, RefusesOptionsThatDoNotFit) {
  const auto make = [](const char *type, const char *properties) {
    return [=] { LayerHarness{{type, properties, {shape}}}; };
  };
  EXPECT_TRUE(fails_with(make("batch_normalization", "momentum=1"), {"momentum"}));
  EXPECT_TRUE(fails_with(make("batch_normalization", "axis=0"), {"axis"}));
  EXPECT_TRUE(fails_with(make("group_normalization", "groups=4"), {"groups = 4", "6 channels"}));
  EXPECT_TRUE(fails_with(make("layer_normalization", ""), {"needs axis"}));
  EXPECT_TRUE(fails_with(make("layer_normalization", "axis=2,3,2"), {"at most once"}));
  EXPECT_TRUE(fails_with(make("rms_norm", "epsilon=0"), {"epsilon"}));
}

} // namespace
} // namespace nntrainer::test
