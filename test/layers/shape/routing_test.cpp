#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

#include <cmath>

namespace nntrainer::test {
namespace {

const CheckedLayers checked_routing{
    {"identity", "", {{2, 3, 2, 2}, {2, 1, 1, 5}}},
    {"multiout", "", {{2, 3, 2, 2}}},
    {.type = "multiout", .inputs = {{2, 3, 2, 2}}, .outputs_read = 3},
    {.type = "output", .inputs = {{2, 3, 2, 2}}, .outputs_read = 2},
    {"concat", "axis=1", {{2, 3, 2, 2}, {2, 1, 2, 2}, {2, 2, 2, 2}}},
    {"concat", "", {{2, 3, 2, 2}, {2, 3, 2, 1}}},
    {"split", "axis=1 | split_number=2", {{2, 4, 2, 3}}},
    {"split", "axis=3", {{2, 4, 2, 3}}},
    {"slice", "axis=2 | start_index=2 | end_index=4", {{2, 3, 5, 2}}},
    {"slice", "axis=1 | start_index=1 | end_index=4", {{2, 3, 5, 2}}},
    {.type = "take",
     .properties = "axis=2",
     .inputs = {{2, 3, 3, 2}, {2, 1, 1, 5}},
     .indices = {1},
     .index_limit = 3},
    {.type = "gather",
     .properties = "axis=2",
     .inputs = {{2, 3, 3, 2}, {2, 2, 5, 2}},
     .indices = {1},
     .index_limit = 3},
};

TEST(Identity, PassesEachInputToItsOwnOutput) {
  LayerHarness layer{{"identity", "", {{1, 1, 1, 2}, {1, 1, 1, 1}}}};
  EXPECT_EQ(layer.forward({{1, 2}, {3}}), (std::vector<Values>{{1, 2}, {3}}));
}

TEST(MultiOut, CopiesItsInputAndSumsTheGradients) {
  LayerHarness layer{{.type = "multiout", .inputs = {{1, 1, 1, 2}}, .outputs_read = 3}};
  EXPECT_EQ(layer.forward({{1, 2}}), std::vector<Values>(3, {1, 2}));
  EXPECT_EQ(layer.backward({{1, 2}, {10, 20}, {100, 200}}).inputs[0], (Values{111, 222}));
}

TEST(Concat, JoinsInOrder) {
  const Planar p{{2, 3, 2, 4}}, q{{2, 3, 5, 4}, 2};
  EXPECT_TRUE(
      gives("concat", "axis=2", {p, q}, {2, 3, 7, 4}, [&](size_t b, size_t c, size_t h, size_t w) {
        return h < 2 ? p(b, c, h, w) : q(b, c, h - 2, w);
      }));
}

TEST(Concat, DefaultAxisDependsOnTheChannels) {
  const auto doubled = [](const Shape &in) {
    return LayerHarness{{"concat", "", {in, in}}}.output_shape();
  };
  EXPECT_EQ(doubled({1, 1, 2, 4}), (Shape{1, 2, 2, 4}));
  EXPECT_EQ(doubled({1, 3, 2, 4}), (Shape{1, 3, 2, 8}));
}

TEST(Concat, GivesAWeightToEverySample) {
  LayerHarness layer{{"concat", "axis=3", {{2, 1, 1, 1}, {1, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{1, 2}, {8, 9}})[0], (Values{1, 8, 9, 2, 8, 9}));
  EXPECT_EQ(layer.backward({{1, 2, 3, 4, 5, 6}}).inputs, (std::vector<Values>{{1, 4}, {7, 9}}));
}

TEST(Split, CutsEqualParts) {
  LayerHarness layer{{"split", "axis=3 | split_number=2", {{1, 1, 2, 4}}}};
  EXPECT_EQ(layer.forward({{1, 2, 3, 4, 5, 6, 7, 8}}),
            (std::vector<Values>{{1, 2, 5, 6}, {3, 4, 7, 8}}));
}

TEST(Slice, CountsFromOneAndClearsTheRestOfTheGradient) {
  LayerHarness layer{{"slice", "axis=3 | start_index=2 | end_index=4", {{1, 1, 1, 5}}}};
  EXPECT_EQ(layer.forward({{1, 2, 3, 4, 5}})[0], (Values{2, 3}));
  EXPECT_EQ(layer.backward({{7, 8}}).inputs[0], (Values{0, 7, 8, 0, 0}));
}

TEST(Gather, PicksAlongItsAxisAndSumsRepeatedPicks) {
  LayerHarness layer{{"gather", "axis=2", {{1, 1, 2, 2}, {1, 1, 3, 2}}}};
  EXPECT_EQ(layer.forward({{1, 2, 3, 4}, {0, 1, 1, 1.9f, 0, 1}})[0], (Values{1, 4, 3, 4, 1, 4}));
  EXPECT_EQ(layer.backward({{1, 2, 4, 8, 16, 32}}).inputs[0], (Values{17, 0, 4, 42}));
}

TEST(Take, CopiesWholeSlicesAndSamplesMayShareTheIndices) {
  LayerHarness layer{{"take", "axis=2", {{2, 1, 2, 2}, {1, 1, 1, 3}}}};
  const Values x{1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_EQ(layer.forward({x, {1, 0, 1}})[0], (Values{3, 4, 1, 2, 3, 4, 7, 8, 5, 6, 7, 8}));
  EXPECT_EQ(layer.backward({Values(12, 1)}).inputs[0], (Values{1, 1, 2, 2, 1, 1, 2, 2}));
  EXPECT_TRUE(fails_with([&] { layer.forward({x, {0, 2, 0}}); }, {"index 2", "0 to 1"}));
}

TEST(Gather, SamplesMayShareOneTable) {
  LayerHarness layer{{"gather", "axis=3", {{1, 1, 1, 3}, {3, 1, 1, 1}}}};
  EXPECT_EQ(layer.forward({{5, 6, 7}, {2, 0, 2}})[0], (Values{7, 5, 7}));
  EXPECT_EQ(layer.backward({{1, 2, 4}}).inputs[0], (Values{2, 0, 5}));
}

TEST(Gather, RefusesAnIndexOutOfRange) {
  for (float index : {3.f, -0.5f, NAN, INFINITY}) {
    LayerHarness layer{{"gather", "axis=3", {{1, 1, 1, 3}, {1, 1, 1, 1}}}};
    EXPECT_TRUE(fails_with([&] { layer.forward({{5, 6, 7}, {index}}); }, {"index", "0 to 2"}));
  }
}

TEST(Routing, RefusesWhatDoesNotFit) {
  const Shape in{1, 2, 3, 4};
  EXPECT_TRUE(fails_with(declaring("concat", "axis=1", {in, {1, 2, 3, 5}}),
                         {"except on axis 1", "2:3:4", "2:3:5"}));
  EXPECT_TRUE(fails_with(declaring("split", "axis=2 | split_number=2", {in}), {"2 equal parts"}));
  EXPECT_TRUE(fails_with(declaring("slice", "axis=2 | start_index=1 | end_index=5", {in}),
                         {"end_index <= 4", "2:3:4"}));
  EXPECT_TRUE(fails_with(declaring("slice", "axis=2 | start_index=2 | end_index=2", {in}),
                         {"start_index < end_index"}));
  EXPECT_TRUE(fails_with(declaring("gather", "axis=3", {in}), {"2 inputs"}));
  EXPECT_TRUE(fails_with(declaring("gather", "axis=3", {in, {1, 3, 3, 4}}), {"only on axis 3"}));
}

} // namespace
} // namespace nntrainer::test
