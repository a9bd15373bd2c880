#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

namespace nntrainer::test {
namespace {

const CheckedLayers checked_convolutions{
    {"conv2d", "filters=3 | kernel_size=3,2", {{2, 2, 5, 4}}},
    {"conv2d",
     "filters=2 | kernel_size=3 | stride=2,1 | dilation=1,2 | padding=same | disable_bias=true",
     {{3, 1, 6, 5}}},
    {"conv2d", "filters=6 | kernel_size=2 | groups=2 | padding=1,0,0,2", {{2, 4, 3, 3}}},
    {"conv2d", "filters=4 | kernel_size=1", {{2, 3, 2, 3}}},
    {"conv2d",
     "filters=3 | kernel_size=3 | padding=1 | lora_rank=2 | lora_alpha=3",
     {{2, 2, 4, 3}}},
    {"conv1d", "filters=4 | kernel_size=2 | groups=2 | lora_rank=1", {{2, 4, 1, 5}}},
    {"conv1d", "filters=3 | kernel_size=3 | dilation=2 | padding=causal", {{2, 2, 1, 7}}},
    {"conv1d", "filters=4 | kernel_size=2 | stride=2 | groups=2", {{2, 4, 1, 7}}},
    {"depthwiseconv2d", "filters=3 | kernel_size=3 | padding=1", {{2, 3, 4, 5}}},
    {"depthwiseconv2d", "filters=6 | kernel_size=2,3 | stride=2", {{3, 2, 5, 6}}},
    {"conv2dtranspose", "filters=3 | kernel_size=3,2 | stride=2,3 | padding=1,0", {{2, 2, 3, 4}}},
    {"conv2dtranspose", "filters=2 | kernel_size=1", {{2, 3, 2, 2}}},
    {"conv1dtranspose", "filters=2 | kernel_size=3 | stride=2 | dilation=2", {{2, 3, 1, 4}}},
};

/// The values are small whole numbers, so every sum is exact.
Values output_of(const LayerCase &layer, const Values &filter, const Values &bias,
                 const Values &x) {
  LayerHarness harness{layer};
  harness.set_weight(0, filter);
  harness.set_weight(1, bias);
  return harness.forward({x})[0];
}

Shape shape_of(const std::string &type, const std::string &properties, const Shape &input) {
  return LayerHarness{{type, properties, {input}}}.output_shape();
}

TEST(Conv2d, CorrelatesAndPadsTheEndForSame) {
  EXPECT_EQ(output_of({"conv2d", "filters=1 | kernel_size=2 | padding=same", {{1, 1, 2, 2}}},
                      {1, 10, 100, 1000}, {5}, {1, 2, 3, 4}),
            (Values{4326, 407, 48, 9}));
}

TEST(Conv1d, CausalPaddingLooksOnlyBack) {
  EXPECT_EQ(
      output_of(
          {"conv1d", "filters=1 | kernel_size=2 | dilation=2 | padding=Causal", {{1, 1, 1, 4}}},
          {10, 1}, {0}, {1, 2, 3, 4}),
      (Values{1, 2, 13, 24}));
}

TEST(Conv1d, HonoursTheWeightProperties) {
  const LayerHarness layer{
      {"conv1d",
       "filters=1 | kernel_size=2 | disable_bias=true | weight_initializer=ones",
       {{1, 1, 1, 4}}}};
  EXPECT_EQ(layer.weight_count(), 1);
  EXPECT_TRUE(near(layer.weight(0).values(), Values{1, 1}, 0));
}

TEST(DepthwiseConv2d, NeighbouringFiltersShareAChannel) {
  EXPECT_EQ(output_of({"depthwiseconv2d", "filters=4 | kernel_size=1", {{1, 2, 1, 1}}},
                      {1, 2, 3, 4}, {0, 0, 0, 1}, {1, 10}),
            (Values{1, 2, 30, 41}));
}

TEST(Conv2dTranspose, SpreadsEachSampleOnItsOwn) {
  EXPECT_EQ(output_of({"conv2dtranspose",
                       "filters=1 | kernel_size=1,3 | stride=1,2 | padding=0,0,1,0",
                       {{2, 1, 1, 2}}},
                      {1, 2, 3}, {100}, {1, 10, 0, 1}),
            (Values{102, 113, 120, 130, 100, 101, 102, 103}));
}

TEST(Conv1dTranspose, TheFilterHoldsOutputsFirst) {
  EXPECT_EQ(output_of({"conv1dtranspose", "filters=2 | kernel_size=1", {{1, 2, 1, 1}}},
                      {1, 2, 3, 4}, {0, 0}, {1, 10}),
            (Values{21, 43}));
}

TEST(Window, ReadsEveryFormOfPadding) {
  const auto padded = [](const std::string &padding) {
    return shape_of("conv2d", "filters=1 | kernel_size=3 | padding=" + padding, {1, 1, 5, 5});
  };
  EXPECT_EQ(padded("VALID"), (Shape{1, 1, 3, 3}));
  EXPECT_EQ(padded("same"), (Shape{1, 1, 5, 5}));
  EXPECT_EQ(padded("2"), (Shape{1, 1, 7, 7}));
  EXPECT_EQ(padded("1, 2"), (Shape{1, 1, 5, 7}));
  EXPECT_EQ(padded("0,1,2,3"), (Shape{1, 1, 4, 8}));
  for (const char *bad : {"causal", "sam", "1,2,3"})
    EXPECT_TRUE(fails_with([&] { padded(bad); }, {"padding", "top,bottom,left,right"})) << bad;
  EXPECT_TRUE(fails_with([&] { padded("-1"); }, {"padding"}));
}

TEST(Convolutions, RefuseInputsThatDoNotFit) {
  const auto refuses = [](const std::string &type, const std::string &properties,
                          std::initializer_list<std::string_view> parts) {
    return fails_with([&] { shape_of(type, properties, {1, 4, 3, 5}); }, parts);
  };
  EXPECT_TRUE(
      refuses("conv2d", "filters=1 | kernel_size=3 | dilation=1,3", {"spans 7", "width is 5"}));
  EXPECT_TRUE(refuses("conv2d", "filters=3 | kernel_size=1 | groups=3", {"groups (3)", "4:3:5"}));
  EXPECT_TRUE(refuses("conv2d", "filters=3 | kernel_size=1 | groups=2", {"filters (3)"}));
  EXPECT_TRUE(refuses("conv1d", "filters=1 | kernel_size=1", {"c:1:w", "4:3:5"}));
  EXPECT_TRUE(refuses("depthwiseconv2d", "filters=6 | kernel_size=1", {"multiple", "4:3:5"}));
  EXPECT_TRUE(refuses("conv2dtranspose", "filters=1 | kernel_size=2 | padding=2",
                      {"padding of 4", "height"}));
}

TEST(Conv1dTranspose, RefusesAnOutputWhoseWidthWouldWrap) {
  const Shape input{1, 1, 1, (size_t{1} << 34) + 1};
  EXPECT_TRUE(fails_with(
      [&] { shape_of("conv1dtranspose", "filters=1 | kernel_size=1 | stride=1073741824", input); },
      {"too large"}));
}

} // namespace
} // namespace nntrainer::test
