#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <numbers>

namespace nntrainer::test {
namespace {

const Shape shape{3, 2, 1, 5};
constexpr double ln2 = std::numbers::ln2;
const auto ln3 = static_cast<float>(std::log(3.));

const CheckedLayers checked_loss{
    {"mse", "", {shape}},
    {"mae", "", {shape}},
    {"huber", "", {shape}, -3, 3},
    {"huber", "delta=0.25", {shape}},
    {"kld", "", {shape}, 0.2f},
    {"cross_softmax", "", {shape}, -3, 3},
    {"cross_softmax", "label_smoothing=0.2", {shape}, -3, 3},
    {"cross_sigmoid", "", {shape}, -3, 3},
    {"cross_sigmoid", "label_smoothing=0.2", {shape}, -3, 3},
    {"constant_derivative", "", {shape}},
};

struct Expected {
  Row prediction;
  double loss;
  Row gradient;
};

/// Runs without a label and then with one. x may hold fewer samples than `capacity`.
void check(const std::string &type, const std::string &properties, const Shape &capacity,
           const Values &x, const Values &label, const Expected &expected) {
  SCOPED_TRACE(type + " " + properties);
  // A few roundings.
  constexpr double tolerance = 3e-7;
  LayerHarness layer{{type, properties, {capacity}}};
  EXPECT_TRUE(near(layer.forward({x}, false)[0], expected.prediction, tolerance));
  EXPECT_EQ(layer.loss(), 0);
  EXPECT_TRUE(near(layer.forward({x}, true, label)[0], expected.prediction, tolerance));
  EXPECT_TRUE(near(Values{static_cast<float>(layer.loss())}, Row{expected.loss}, tolerance));
  EXPECT_TRUE(near(layer.backward().inputs[0], expected.gradient, tolerance));
}

const Shape pairs{5, 1, 1, 2};

TEST(Loss, RegressionLossesAreMeansOverTheElementsOfTheBatch) {
  const Values x{1, 2, 3, 4}, label{1, 1, 3.5, 0};
  const Row same{1, 2, 3, 4};
  check("mse", "", pairs, x, label, {same, 17.25 / 4, {0, 0.5, -0.25, 2}});
  check("mae", "", pairs, x, label, {same, 5.5 / 4, {0, 0.25, -0.25, 0.25}});
  check("huber", "delta=2", pairs, x, label, {same, 6.625 / 4, {0, 0.25, -0.125, 0.5}});
  check("constant_derivative", "", pairs, x, label, {same, 1, {1, 1, 1, 1}});
}

TEST(Loss, CrossSoftmaxSumsOverRowsAndAveragesOverSamples) {
  const Values x{0, ln3, 1e4, 1e4}, label{1, 0, 0, 1};
  const Row p{0.25, 0.75, 0.5, 0.5};
  check("cross_softmax", "", pairs, x, label, {p, 1.5 * ln2, {-0.375, 0.375, 0.25, -0.25}});
  check("cross_softmax", "", {5, 1, 2, 2}, x, label, {p, 3 * ln2, {-0.75, 0.75, 0.5, -0.5}});
}

TEST(Loss, SmoothingSpreadsPartOfTheLabel) {
  check("cross_softmax", "label_smoothing=0.3", {1, 1, 1, 3}, {static_cast<float>(ln2), 0, 0},
        {1, 0, 0}, {{0.5, 0.25, 0.25}, 1.2 * ln2, {-0.3, 0.15, 0.15}});
  check("cross_sigmoid", "label_smoothing=0.5", pairs, {0, ln3}, {0, 1},
        {{0.5, 0.75}, (3 * ln2 - 0.75 * ln3) / 2, {0.125, 0}});
}

TEST(Loss, CrossEntropiesStayExactWhereTheProbabilityUnderflows) {
  check("cross_softmax", "", pairs, {-500, 500}, {1, 0}, {{0, 1}, 1000, {-1, 1}});
  check("cross_sigmoid", "", pairs, {-500, 300, INFINITY, -INFINITY}, {1, 0, 1, 0},
        {{0, 1, 1, 0}, 200, {-0.25, 0.25, 0, 0}});
}

TEST(Loss, CrossSoftmaxTakesLogitsOfMinusInfinity) {
  constexpr size_t classes = 100'000;
  Values x(classes, -INFINITY), label(classes);
  label[classes / 2] = 1;
  const Row zeros(classes);
  check("cross_softmax", "", {1, 1, 1, classes}, x, label, {zeros, 0, zeros});
  x[classes / 2] = -7;
  check("cross_softmax", "", {1, 1, 1, classes}, x, label,
        {{label.begin(), label.end()}, 0, zeros});
}

TEST(Loss, DivergenceIsAMeanOverSamplesAndFiniteAtZero) {
  check("kld", "", pairs, {0.25, 0.75, 0, 1}, {0.5, 0.5, 0, 1},
        {{0.25, 0.75, 0, 1}, (2 * ln2 - ln3) / 4, {-1, -1. / 3, 0, -0.5}});
  check("kld", "", pairs, {0, 1}, {1, 0}, {{0, 1}, std::log(1e20), {-1e20, 0}});
}

TEST(Loss, ANanInputShowsEvenWhereItsLabelIsZero) {
  for (const char *type : {"mse", "mae", "huber", "kld", "cross_softmax", "cross_sigmoid"}) {
    LayerHarness layer{{type, "", {pairs}}};
    layer.forward({{NAN, 1}}, true, {0, 1});
    EXPECT_TRUE(std::isnan(layer.loss())) << type;
  }
}

TEST(Loss, ThreadsShareALargeBatch) {
  const Values zeros(30'000), quarters(30'000, 0.25);
  check("mse", "", {7500, 1, 1, 4}, zeros, quarters,
        {Row(30'000), 0.0625, Row(30'000, -0.5 / 30'000)});
  check("cross_softmax", "", {7500, 1, 1, 4}, zeros, quarters,
        {Row(30'000, 0.25), 2 * ln2, Row(30'000)});
}

TEST(Loss, SaysWhatItsLabelHolds) {
  for (auto [type, kind] : {std::pair{"mse", LabelKind::Values},
                            {"kld", LabelKind::Classes},
                            {"cross_softmax", LabelKind::Classes},
                            {"cross_sigmoid", LabelKind::Binary}}) {
    const LayerHarness layer{{type, "", {pairs}}};
    EXPECT_EQ(layer.spec()[layer.spec().label].label_kind, kind) << type;
  }
}

TEST(Loss, RefusesOptionsOutOfRange) {
  EXPECT_TRUE(fails_with([] { LayerHarness{{"huber", "delta=0", {pairs}}}; }, {"delta"}));
  EXPECT_TRUE(fails_with(
      [] {
        LayerHarness{{"cross_softmax", "label_smoothing=10", {pairs}}};
      },
      {"label_smoothing"}));
}

} // namespace
} // namespace nntrainer::test
