#include "nntrainer/tensor/ops/activation.h"
#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

const Shape shape{2, 3, 2, 5};

LayerCase activation(const std::string &kind, float low = -4, float high = 4) {
  return {"activation", "activation=" + kind, {shape}, low, high};
}

const CheckedLayers checked_activation{
    activation("none"),
    activation("relu"),
    activation("sigmoid"),
    activation("tanh"),
    activation("swish"),
    activation("softmax"),
    activation("leaky_relu"),
    activation("gelu"),
    activation("tanh_gelu"),
    activation("sigmoid_gelu"),
    activation("elu"),
    activation("selu"),
    activation("softplus"),
    activation("mish"),
    activation("hard_sigmoid"),
    activation("hard_swish"),
    activation("relu6", -3, 9),
    activation("exp"),
    activation("log", 0.2f),
    activation("abs"),
    activation("sign"),
    activation("step"),
    activation("sqrt", 0.2f),
    activation("sin"),
    activation("cos"),
    activation("tan", -1, 1),
    activation("negative"),
    {"dropout", "", {shape}},
    {"dropout", "dropout_rate=0.4", {shape}},
    {"reglu", "", {shape, shape}},
    {"geglu", "", {shape, shape}},
    {"swiglu", "", {shape, shape}},
};

TEST(ActivationLayer, SoftmaxWorksAlongEachRow) {
  LayerHarness layer{{"activation", "activation=SoftMax", {{1, 3, 1, 2}}}};
  EXPECT_EQ(layer.forward({{7, 7, -INFINITY, 0, -INFINITY, -INFINITY}})[0],
            (Values{0.5, 0.5, 0, 1, 0, 0}));
  EXPECT_EQ(layer.backward({{1, 3, 1, 3, 1, 3}}).inputs[0], (Values{-0.5, 0.5, 0, 0, 0, 0}));
}

TEST(ActivationLayer, DeclaresWhatThePassesMayDo) {
  const LayerHarness relu{activation("relu")}, softmax{activation("softmax")},
      none{activation("none")};
  EXPECT_EQ(relu.spec().activation, Activation::Relu);
  EXPECT_FALSE(relu.spec()[relu.spec().inputs[0]].kept);
  EXPECT_FALSE(softmax.spec().activation);
  EXPECT_EQ(none.spec()[none.spec().outputs[0]].view_of, none.spec().inputs[0]);
}

TEST(ActivationLayer, NeedsAKnownFunction) {
  EXPECT_TRUE(fails_with([] { LayerHarness{{"activation", "", {shape}}}; }, {"needs activation"}));
  EXPECT_TRUE(fails_with([] { LayerHarness{activation("rellu")}; }, {"rellu", "relu"}));
}

TEST(Dropout, ScalesTheSurvivorsAndSendsTheGradientThroughThem) {
  LayerHarness layer{{"dropout", "dropout_rate=0.75", {{4, 1, 1, 1000}}}};
  const Values ones(4000, 1), y = layer.forward({ones})[0];
  const auto survivors = std::ranges::count(y, 4);
  EXPECT_EQ(survivors + std::ranges::count(y, 0), 4000);
  // Four standard deviations.
  EXPECT_NEAR(survivors, 1000, 110);
  EXPECT_EQ(layer.backward({ones}).inputs[0], y);
  EXPECT_EQ(layer.forward({ones}, false)[0], ones);
}

TEST(Dropout, RateRunsFromOffToAll) {
  const auto output = [](const std::string &rate) {
    return LayerHarness{{"dropout", "dropout_rate=" + rate, {{1, 1, 1, 2}}}}.forward({{1, 2}})[0];
  };
  EXPECT_EQ(output("0.001"), (Values{1, 2}));
  EXPECT_EQ(output("1"), (Values{0, 0}));
  EXPECT_TRUE(fails_with([&] { output("20"); }, {"dropout_rate", "1"}));
}

TEST(GatedUnit, ActivatesTheFirstInput) {
  const auto output = [](const char *type) {
    return LayerHarness{{type, "", {{1, 1, 1, 2}, {1, 1, 1, 2}}}}.forward({{1, -1}, {-2, 3}})[0];
  };
  constexpr double normal_cdf_of_one = 0.8413447461;
  EXPECT_EQ(output("reglu"), (Values{-2, 0}));
  // A few ulps.
  EXPECT_TRUE(
      near(output("geglu"), Row{-2 * normal_cdf_of_one, -3 * (1 - normal_cdf_of_one)}, 4e-7));
  EXPECT_TRUE(near(output("swiglu"), Row{-2 * sigmoid(1), -3 * sigmoid(-1)}, 4e-7));
}

TEST(GatedUnit, NeedsTwoInputsOfOneShape) {
  EXPECT_TRUE(fails_with([] { LayerHarness{{"swiglu", "", {shape}}}; }, {"2 inputs"}));
  EXPECT_TRUE(fails_with(
      [] {
        LayerHarness{{"swiglu", "", {shape, {2, 3, 2, 1}}}};
      },
      {"3:2:5", "3:2:1"}));
}

} // namespace
} // namespace nntrainer::test
