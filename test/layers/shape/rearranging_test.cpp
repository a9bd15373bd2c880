#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

namespace nntrainer::test {
namespace {

const CheckedLayers checked_rearranging{
    {"flatten", "", {{2, 3, 2, 4}}},
    {"flatten", "start_dimension=1 | end_dimension=2", {{2, 3, 2, 4}}},
    {"reshape", "target_shape=4:3:2", {{2, 3, 2, 4}}},
    {"reshape", "target_shape=-1", {{2, 3, 2, 4}}},
    {"permute", "direction=2,3,1", {{2, 3, 2, 4}}},
    {"transpose", "", {{2, 3, 2, 4}}},
    {"channel_shuffle", "split_number=2", {{2, 6, 2, 3}}},
    {"channel_shuffle", "split_number=4 | axis=3", {{2, 2, 2, 12}}},
    {"roll", "axis=1 | shift=1", {{2, 3, 2, 4}}},
    {"roll", "axis=3 | shift=-5", {{2, 3, 2, 4}}},
    {"repeat", "axis=2 | repeats=3", {{2, 3, 2, 4}}},
    {"pad", "padding=1,0,2,3", {{2, 3, 2, 4}}},
    {"pad", "padding=2,1,0,3 | mode=reflect", {{2, 2, 3, 4}}},
    {"reduce_mean", "axis=1", {{2, 3, 2, 4}}},
    {"reduce_sum", "axis=3", {{2, 3, 2, 4}}},
};

class Rearranging : public testing::Test {
protected:
  auto declaring_on_x(const char *type, const char *properties) const {
    return declaring(type, properties, {x.shape});
  }

  const Planar x{{2, 6, 3, 4}};
};

TEST_F(Rearranging, FlattenAndReshapeKeepTheOrderOfValues) {
  for (const auto &[layer, shape] : std::initializer_list<std::pair<LayerCase, Shape>>{
           {{"flatten", "", {x.shape}}, {2, 1, 1, 72}},
           {{"flatten", "end_dimension=2", {x.shape}}, {2, 1, 18, 4}},
           {{"flatten", "start_dimension=2", {x.shape}}, {2, 6, 1, 12}},
           {{"reshape", "target_shape=-1", {x.shape}}, {2, 1, 1, 72}},
           {{"reshape", "target_shape=9:8", {x.shape}}, {2, 1, 9, 8}},
           {{"reshape", "target_shape=5:2:9:4", {x.shape}}, {2, 2, 9, 4}}}) {
    LayerHarness harness{layer};
    EXPECT_EQ(harness.output_shape(), shape) << layer.properties;
    EXPECT_EQ(harness.forward({x.values})[0], x.values) << layer.properties;
  }
}

TEST_F(Rearranging, PermuteTakesOutputAxisKFromDirectionK) {
  EXPECT_TRUE(gives("permute", "direction=2,3,1", {x}, {2, 3, 4, 6},
                    [&](size_t b, size_t h, size_t w, size_t c) { return x(b, c, h, w); }));
  EXPECT_TRUE(gives("transpose", "", {x}, {2, 3, 6, 4},
                    [&](size_t b, size_t h, size_t c, size_t w) { return x(b, c, h, w); }));
}

TEST_F(Rearranging, ChannelShuffleInterleavesGroups) {
  constexpr std::array source{0, 3, 1, 4, 2, 5};
  EXPECT_TRUE(gives("channel_shuffle", "split_number=2 | disable_bias=true", {x}, x.shape,
                    [&](size_t b, size_t c, size_t h, size_t w) { return x(b, source[c], h, w); }));
  LayerHarness along_w{{"channel_shuffle", "split_number=3 | axis=3", {{1, 1, 1, 6}}}};
  EXPECT_EQ(along_w.forward({{0, 1, 2, 3, 4, 5}})[0], (Values{0, 2, 4, 1, 3, 5}));
}

TEST_F(Rearranging, RollWrapsInBothDirections) {
  const auto rolled = [](int shift) {
    LayerHarness layer{{"roll", "axis=2 | shift=" + std::to_string(shift), {{1, 1, 3, 1}}}};
    return layer.forward({{1, 2, 3}})[0];
  };
  EXPECT_EQ(rolled(1), (Values{3, 1, 2}));
  EXPECT_EQ(rolled(-1), (Values{2, 3, 1}));
  EXPECT_EQ(rolled(-7), (Values{2, 3, 1}));
  EXPECT_EQ(rolled(3), (Values{1, 2, 3}));
}

TEST_F(Rearranging, RepeatTiles) {
  EXPECT_TRUE(gives("repeat", "axis=2 | repeats=2", {x}, {2, 6, 6, 4},
                    [&](size_t b, size_t c, size_t h, size_t w) { return x(b, c, h % 3, w); }));
}

TEST_F(Rearranging, PadAddsZerosOrReflections) {
  EXPECT_TRUE(gives("pad", "padding=1,2,3,0", {x}, {2, 6, 6, 7},
                    [&](size_t b, size_t c, size_t h, size_t w) {
                      return h >= 1 && h < 4 && w >= 3 ? x(b, c, h - 1, w - 3) : 0;
                    }));
  constexpr std::array row{2, 1, 0, 1, 2, 1};
  constexpr std::array column{1, 0, 1, 2, 3, 2, 1, 0};
  EXPECT_TRUE(
      gives("pad", "padding=2,1,1,3 | mode=reflect", {x}, {2, 6, 6, 8},
            [&](size_t b, size_t c, size_t h, size_t w) { return x(b, c, row[h], column[w]); }));
}

TEST_F(Rearranging, ReductionsLeaveAnAxisOfOne) {
  const auto sum = [&](size_t b, size_t c, size_t, size_t w) {
    return x(b, c, 0, w) + x(b, c, 1, w) + x(b, c, 2, w);
  };
  // Three roundings.
  EXPECT_TRUE(gives("reduce_sum", "axis=2", {x}, {2, 6, 1, 4}, sum, 3e-7));
  EXPECT_TRUE(gives(
      "reduce_mean", "axis=2", {x}, {2, 6, 1, 4},
      [&](size_t b, size_t c, size_t h, size_t w) { return sum(b, c, h, w) / 3; }, 3e-7));
}

TEST_F(Rearranging, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(fails_with(declaring_on_x("flatten", "start_dimension=3 | end_dimension=2"),
                         {"start_dimension 3", "end_dimension 2"}));
  EXPECT_TRUE(fails_with(declaring_on_x("reshape", "target_shape=7:10"), {"72", "70", "6:3:4"}));
  EXPECT_TRUE(fails_with(declaring_on_x("permute", "direction=1,1,3"), {"once", "1,1,3"}));
  EXPECT_TRUE(fails_with(declaring_on_x("channel_shuffle", "split_number=4"), {"4", "6:3:4"}));
  EXPECT_TRUE(fails_with(declaring_on_x("pad", "padding=3,0 | mode=reflect"), {"2 cells", "3"}));
  EXPECT_TRUE(fails_with(declaring_on_x("pad", "padding=same"), {"give numbers"}));
  EXPECT_TRUE(fails_with(declaring_on_x("pad", "padding=2000000000"), {"too large"}));
  EXPECT_TRUE(fails_with(declaring("repeat", "axis=3 | repeats=2000000000", {{1, 1, 1, 1000}}),
                         {"too large"}));
}

} // namespace
} // namespace nntrainer::test
