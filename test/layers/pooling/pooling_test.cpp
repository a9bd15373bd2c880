#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

#include <cmath>

namespace nntrainer::test {
namespace {

const CheckedLayers checked_pooling{
    {"pooling2d", "pooling=max | pool_size=2,2 | stride=2,2", {{2, 3, 5, 4}}},
    {"pooling2d", "pooling=max | pool_size=3,2 | padding=same", {{2, 2, 3, 4}}},
    {"pooling2d", "pooling=average | pool_size=2,2 | stride=2,2", {{2, 17, 2, 4}}},
    {"pooling2d", "pooling=average | pool_size=3,3 | stride=2,1 | padding=0,2,1,0", {{2, 3, 5, 4}}},
    {"pooling2d", "pooling=global_max", {{2, 3, 3, 2}}},
    {"pooling2d", "pooling=global_average", {{2, 3, 3, 2}}},
    {"pooling1d", "pooling=max | pool_size=3 | stride=2", {{2, 3, 1, 8}}},
    {"pooling1d", "pooling=average | pool_size=3 | padding=causal", {{2, 3, 1, 5}}},
    {"upsample2d", "upsample=nearest | kernel_size=2,3", {{2, 3, 3, 2}}},
    {"upsample2d", "upsample=bilinear | kernel_size=3,2", {{2, 3, 3, 4}}},
    {"upsample2d", "upsample=bilinear | kernel_size=4,1", {{2, 2, 1, 3}}},
};

/// A few roundings of values below 1.
constexpr double rounding = 5e-7;

TEST(Pooling2d, MaxMovesByOneCellUnlessToldOtherwise) {
  const Planar x{{2, 3, 4, 5}};
  EXPECT_TRUE(gives("pooling2d", "pooling=max | pool_size=2,1", {x}, {2, 3, 3, 5},
                    [&](size_t b, size_t c, size_t h, size_t w) {
                      return std::max(x(b, c, h, w), x(b, c, h + 1, w));
                    }));
}

TEST(Pooling2d, PaddingTakesNoPart) {
  const Values x{-1, -2, -3, -6};
  LayerHarness max{{"pooling2d", "pooling=max | pool_size=2,2 | padding=same", {{1, 1, 2, 2}}}};
  EXPECT_EQ(max.forward({x})[0], (Values{-1, -2, -3, -6}));

  LayerHarness mean{
      {"pooling2d", "pooling=average | pool_size=2,2 | padding=same", {{1, 1, 2, 2}}}};
  EXPECT_EQ(mean.forward({x})[0], (Values{-3, -4, -4.5, -6}));
  EXPECT_EQ(mean.backward({{4, 2, 6, 1}}).inputs[0], (Values{1, 2, 4, 6}));
}

TEST(Pooling2d, TiesGoToTheFirstUnlessGlobal) {
  const Values x{1, 5, 5, 2};
  LayerHarness local{{"pooling2d", "pooling=max | pool_size=2,2", {{1, 1, 2, 2}}}};
  LayerHarness global{{"pooling2d", "pooling=global_max", {{1, 1, 2, 2}}}};
  EXPECT_EQ(local.forward({x})[0], Values{5});
  EXPECT_EQ(global.forward({x})[0], Values{5});
  EXPECT_EQ(local.backward({{2}}).inputs[0], (Values{0, 2, 0, 0}));
  EXPECT_EQ(global.backward({{2}}).inputs[0], (Values{0, 1, 1, 0}));
}

TEST(Pooling2d, GlobalAverageIsTheMeanOfEachChannel) {
  LayerHarness layer{{"pooling2d", "pooling=global_average", {{1, 2, 2, 2}}}};
  EXPECT_EQ(layer.output_shape(), (Shape{1, 2, 1, 1}));
  EXPECT_EQ(layer.forward({{1, 2, 3, 4, 0, 0, 0, 8}})[0], (Values{2.5, 2}));
}

TEST(Pooling1d, CausalWindowsLookOnlyBack) {
  LayerHarness layer{{"pooling1d", "pooling=max | pool_size=2 | padding=causal", {{1, 1, 1, 4}}}};
  EXPECT_EQ(layer.forward({{-1, 3, 2, 1}}, false)[0], (Values{-1, 3, 3, 2}));
}

TEST(Pooling, RefusesWhatItCannotPool) {
  const auto with = [](const char *properties) {
    return declaring("pooling2d", properties, {{1, 2, 4, 4}});
  };
  EXPECT_TRUE(fails_with(with("pooling=max"), {"needs pool_size"}));
  EXPECT_TRUE(fails_with(with("pooling=max | pool_size=5,2"), {"5", "height"}));
  EXPECT_TRUE(fails_with(with("pooling=max | pool_size=2 | padding=2,0,0,0"), {"but padding"}));
  EXPECT_TRUE(fails_with(with("pooling=average | pool_size=2 | padding=0,0,0,2"), {"but padding"}));
  EXPECT_TRUE(fails_with(with("pooling=global_max | stride=2,2"), {"global_max", "stride"}));
  EXPECT_TRUE(fails_with(with("pooling=global_average | padding=1"), {"padding"}));
  EXPECT_TRUE(fails_with(declaring("pooling1d", "pooling=max | pool_size=2", {{1, 2, 4, 4}}),
                         {"c:1:w", "2:4:4"}));
}

TEST(Upsample2d, NearestRepeatsEachCell) {
  const Planar x{{2, 3, 3, 2}};
  EXPECT_TRUE(gives("upsample2d", "upsample=nearest | kernel_size=2,3", {x}, {2, 3, 6, 6},
                    [&](size_t b, size_t c, size_t h, size_t w) { return x(b, c, h / 2, w / 3); }));
}

TEST(Upsample2d, BilinearReadsAtHalfPixelCentres) {
  const Planar x{{2, 3, 4, 2}};
  const auto definition = [&](size_t b, size_t c, size_t h, size_t w) {
    const double row = std::clamp((h + 0.5) / 3 - 0.5, 0., 3.);
    const double column = std::clamp((w + 0.5) / 4 - 0.5, 0., 1.);
    double sum = 0;
    for (size_t i = 0; i < 4; ++i)
      for (size_t j = 0; j < 2; ++j)
        sum += std::max(0., 1 - std::abs(row - i)) * std::max(0., 1 - std::abs(column - j)) *
               x(b, c, i, j);
    return sum;
  };
  EXPECT_TRUE(gives("upsample2d", "upsample=bilinear | kernel_size=3,4", {x}, {2, 3, 12, 8},
                    definition, rounding));
}

TEST(Upsample2d, RefusesAnOutputTooLargeToHold) {
  EXPECT_TRUE(fails_with(
      declaring("upsample2d", "upsample=nearest | kernel_size=2000000000", {{1, 1, 4, 4}}),
      {"too large"}));
}

} // namespace
} // namespace nntrainer::test
