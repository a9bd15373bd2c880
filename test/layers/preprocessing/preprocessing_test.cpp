#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace nntrainer::test {
namespace {

const CheckedLayers checked_preprocessing{
    {"input", "", {{2, 3, 2, 4}}},
    {"input", "mean=1,2,3 | deviation=0.5,2,4", {{2, 3, 2, 4}}},
    {"preprocess_flip", "", {{5, 2, 3, 4}}},
    {"preprocess_translate", "random_translate=0.4", {{3, 4, 3, 5}}},
    {"preprocess_translate", "random_translate=3", {{3, 1, 1, 2}}},
    {"preprocess_l2norm", "", {{3, 1, 1, 7}}},
    {"preprocess_l2norm", "epsilon=0.5", {{2, 2, 3, 4}}},
    {"centroid_knn", "num_class=2", {{12, 2, 1, 3}}},
};

Values repeated(const Values &sample, size_t count) {
  Values batch;
  for (size_t i = 0; i < count; ++i)
    batch.insert(batch.end(), sample.begin(), sample.end());
  return batch;
}

TEST(InputLayer, NormalizesOverTheWholeBatch) {
  LayerHarness layer{{"input", "normalization=true", {{2, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{-2, 0, 2, 6}})[0], (Values{0, 0.25, 0.5, 1}));
  EXPECT_EQ(layer.forward({{3, 3, 3, 3}})[0], Values(4, 0));
}

TEST(InputLayer, StandardizesEachSample) {
  // The deviations are ±1, their norm is 2, and n is 4.
  for (const char *properties :
       {"standardization=true", "standardization=true | normalization=true"}) {
    LayerHarness layer{{"input", properties, {{2, 1, 2, 2}}}};
    EXPECT_EQ(layer.forward({{1, 3, 3, 1, 5, 5, 5, 5}})[0], (Values{-2, 2, 2, -2, 0, 0, 0, 0}));
  }
}

TEST(PreprocessFlip, DrawsEachAllowedFlipForEachSample) {
  constexpr size_t batch = 400;
  const Values same{1, 2, 3, 4}, across{2, 1, 4, 3}, down{3, 4, 1, 2}, both{4, 3, 2, 1};
  for (const auto &[direction, outcomes] : std::map<std::string, std::vector<Values>>{
           {"horizontal", {same, across}},
           {"vertical", {same, down}},
           {"horizontal_and_vertical", {same, across, down, both}}}) {
    LayerHarness layer{{"preprocess_flip", "flip_direction=" + direction, {{batch, 1, 2, 2}}}};
    const Values y = layer.forward({repeated(same, batch)})[0];
    std::map<Values, double> counts;
    for (auto sample = y.begin(); sample != y.end(); sample += 4)
      ++counts[{sample, sample + 4}];
    EXPECT_EQ(counts.size(), outcomes.size()) << direction;
    // Four standard deviations.
    for (const Values &outcome : outcomes)
      EXPECT_NEAR(counts[outcome], 1.0 * batch / outcomes.size(), 40) << direction;
  }
}

TEST(PreprocessTranslate, ShiftsWithinItsReachAndMirrorsTheBorder) {
  // So many that some shift surely falls in each outermost eighth of the range.
  constexpr size_t batch = 200, side = 8;
  const Shape shape{batch, 2, side, side};
  // Channel 0 holds h and channel 1 holds w, so the middle of the output reveals the shift.
  const std::vector<double> ramps =
      tabulate(shape, [](size_t, size_t c, size_t h, size_t w) { return c == 0 ? h : w; });
  LayerHarness layer{{"preprocess_translate", "random_translate=0.25", {shape}}};
  Planar y{shape};
  y.values = layer.forward({Values(ramps.begin(), ramps.end())})[0];

  const auto shift = [&](size_t b, size_t c) { return y(b, c, 4, 4) - 4; };
  const auto mirrored_ramp = [&](size_t b, size_t c, size_t h, size_t w) {
    const double at = (c == 0 ? h : w) + shift(b, c);
    return at < 0 ? std::max(0., -1 - at) : at > 7 ? std::min(7., 15 - at) : at;
  };
  // The shift is read from a rounded value near 4.
  EXPECT_TRUE(near(y.values, tabulate(shape, mirrored_ramp), 2e-6));
  for (size_t c : {0, 1}) {
    const auto [least, most] = std::ranges::minmax(
        tabulate({batch, 1, 1, 1}, [&](size_t b, auto...) { return shift(b, c); }));
    EXPECT_NEAR(least, -1.75, 0.25);
    EXPECT_NEAR(most, 1.75, 0.25);
  }
  EXPECT_NE(shift(0, 0), shift(0, 1));
}

TEST(Augmentations, ChangeNothingOutsideTraining) {
  const Planar x{{8, 2, 3, 4}};
  for (const LayerCase &layer : {LayerCase{"preprocess_flip", "", {x.shape}},
                                 {"preprocess_translate", "random_translate=0.5", {x.shape}}})
    EXPECT_EQ(LayerHarness{layer}.forward({x.values}, false)[0], x.values) << layer.type;
}

TEST(PreprocessL2Norm, AddsEpsilonToTheNorm) {
  LayerHarness layer{{"preprocess_l2norm", "epsilon=3", {{2, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{3, -4, 0, 0}})[0], (Values{0.375, -0.5, 0, 0}));
  EXPECT_EQ(layer.backward({{0, 0, 3, 6}}).inputs[0], (Values{0, 0, 1, 2}));
}

TEST(CentroidKnn, LearnsRunningMeansOnlyInTrainingWithLabels) {
  constexpr float unseen = std::numeric_limits<float>::lowest();
  LayerHarness layer{{"centroid_knn", "num_class=3", {{2, 1, 1, 2}}}};
  const auto stored = [&](size_t index) {
    const std::span<float> values = layer.weight(index).values();
    return Values(values.begin(), values.end());
  };
  layer.forward({{0, 0, 3, 0}}, true, {1, 0, 0, 0, 0, 1});
  layer.forward({{0, 8}}, true, {1, 0, 0});

  EXPECT_EQ(layer.forward({{3, 0, 0, 4}}, false, {0, 1, 0, 0, 1, 0})[0],
            (Values{-5, unseen, 0, 0, unseen, -5}));
  layer.forward({{9, 9, 9, 9}}, true);
  EXPECT_EQ(stored(0), (Values{0, 4, 0, 0, 3, 0}));
  EXPECT_EQ(stored(1), (Values{2, 0, 1}));
}

} // namespace
} // namespace nntrainer::test
