#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

#include <cmath>

namespace nntrainer::test {
namespace {

const Shape full{2, 3, 2, 4}, per_channel{2, 3, 1, 1}, per_row{2, 1, 2, 4};

const CheckedLayers checked_arithmetic{
    {"addition", "", {full}},
    {"addition", "", {full, full, full}},
    {"addition", "", {{1, 3, 2, 4}, full}},
    {"multiply", "", {{1, 3, 1, 4}, full}},
    {"divide", "", {full, {1, 1, 1, 4}}, 0.5, 2},
    {"matmul", "", {{2, 3, 2, 4}, {1, 1, 4, 5}}},
    {"add", "inplace=true | inplace_direction=left", {full, full}},
    {"add", "", {per_channel, per_row}},
    {"subtract", "", {full, full}},
    {"subtract", "", {per_channel, per_row}},
    {"multiply", "", {full, full}},
    {"multiply", "", {full, per_channel}},
    {"multiply", "", {per_channel, per_row}},
    {"divide", "", {full, full}, 0.5, 2},
    {"divide", "", {full, per_channel}, 0.5, 2},
    {"divide", "", {per_channel, per_row}, 0.5, 2},
    {"pow", "exponent=3", {full}},
    {"pow", "exponent=-0.5", {full}, 0.5, 2},
    {"sqrt", "", {full}, 0.5, 2},
    {"sin", "inplace=true", {full}, -4, 4},
    {"cos", "", {full}, -4, 4},
    {"tan", "", {full}},
    {"negative", "", {full}},
    {"cast", "tensor_dtype=FP32", {full}},
    {"matmul", "", {{2, 3, 2, 4}, {2, 3, 4, 5}}},
    {"matmul", "transpose_a=true", {{2, 1, 4, 2}, {2, 3, 4, 5}}},
    {"matmul", "transpose_b=true", {{2, 3, 2, 4}, {2, 1, 5, 4}}},
    {"matmul", "transpose_a=true | transpose_b=true", {{2, 2, 4, 1}, {2, 2, 5, 4}}},
    {"weight", "dim=2:3:4 | weight_name=table", {{1, 1, 1, 1}}},
    {"weight", "dim=2:3:4 | weight_name=table | per_sample=true", {{3, 1, 1, 1}}},
    {"constant", "dim=2:3:4 | per_sample=true", {{3, 1, 1, 1}}},
    {"scale", "factor=-1.5 | offset=2", {full}},
    {.type = "where", .inputs = {per_row, full, per_channel}, .indices = {0}, .index_limit = 2},
};

/// A few roundings, of operations or of a function's approximation.
constexpr double rounding = 1e-6;

TEST(Addition, SumsAllItsInputs) {
  LayerHarness layer{{"addition", "", std::vector<Shape>(3, {1, 1, 1, 2})}};
  EXPECT_EQ(layer.forward({{1, 2}, {10, 20}, {100, 200}})[0], (Values{111, 222}));
}

TEST(Addition, GivesAWeightToEverySample) {
  LayerHarness layer{{"addition", "", {{1, 1, 1, 2}, {2, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{10, 20}, {1, 2, 3, 4}})[0], (Values{11, 22, 13, 24}));
  EXPECT_EQ(layer.backward({{1, 2, 4, 8}}).inputs, (std::vector<Values>{{5, 10}, {1, 2, 4, 8}}));
}

TEST(BinaryLayers, BroadcastEitherInput) {
  const Planar p{per_channel}, q{per_row, 2, 1, 2};
  const auto matches = [&](const char *type, const auto &operation) {
    const auto definition = [&](auto... at) { return operation(p(at...), q(at...)); };
    return gives(type, "", {p, q}, full, definition, rounding);
  };
  EXPECT_TRUE(matches("add", std::plus{}));
  EXPECT_TRUE(matches("subtract", std::minus{}));
  EXPECT_TRUE(matches("multiply", std::multiplies{}));
  EXPECT_TRUE(matches("divide", std::divides{}));
}

TEST(BinaryLayers, SumTheGradientOfAWeightOverTheBatch) {
  LayerHarness layer{{"multiply", "", {{2, 1, 1, 2}, {1, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{1, 2, 3, 4}, {10, 20}})[0], (Values{10, 40, 30, 80}));
  EXPECT_EQ(layer.backward({{1, 1, 2, 3}}).inputs,
            (std::vector<Values>{{10, 20, 20, 60}, {7, 14}}));
}

TEST(UnaryLayers, MatchTheirFunctions) {
  const Planar x{full, 1, 0.1f, 1.2f};
  const auto matches = [&](const char *type, const char *properties, double (*function)(double)) {
    const auto definition = [&](auto... at) { return function(x(at...)); };
    return gives(type, properties, {x}, full, definition, rounding);
  };
  EXPECT_TRUE(matches("sqrt", "", std::sqrt));
  EXPECT_TRUE(matches("sin", "", std::sin));
  EXPECT_TRUE(matches("cos", "", std::cos));
  EXPECT_TRUE(matches("tan", "", std::tan));
  EXPECT_TRUE(matches("negative", "", [](double v) { return -v; }));
  EXPECT_TRUE(matches("pow", "exponent=2.5", [](double v) { return std::pow(v, 2.5); }));
  EXPECT_TRUE(matches("pow", "", [](double v) { return v; }));
  EXPECT_TRUE(matches("cast", "", [](double v) { return v; }));
}

TEST(UnaryLayers, UseTheIncomingGradient) {
  const auto gradient = [](const char *type, float x, const char *properties = "") {
    LayerHarness layer{{type, properties, {{1, 1, 1, 1}}}};
    layer.forward({{x}});
    return layer.backward({{2}}).inputs[0][0];
  };
  EXPECT_NEAR(gradient("sqrt", 9), 0.33333, 1e-5);
  EXPECT_NEAR(gradient("cos", 1), -1.68294, 1e-5);
  EXPECT_EQ(gradient("negative", 5), -2);
  EXPECT_EQ(gradient("pow", 0, "exponent=0"), 0);
}

TEST(MatmulLayer, MultipliesEachPairOfMatrices) {
  const Planar p{{2, 1, 4, 3}}, q{{1, 5, 2, 4}, 2};
  const auto definition = [&](size_t b, size_t c, size_t m, size_t n) {
    double sum = 0;
    for (size_t k = 0; k < 4; ++k)
      sum += p(b, c, k, m) * q(b, c, n, k);
    return sum;
  };
  EXPECT_TRUE(gives("matmul", "transpose_a=true | transpose_b=true", {p, q}, {2, 5, 3, 2},
                    definition, rounding));
}

TEST(MatmulLayer, SumsTheGradientOfAWeightOverTheBatch) {
  LayerHarness layer{{"matmul", "", {{2, 1, 1, 2}, {1, 1, 2, 1}}}};
  EXPECT_EQ(layer.forward({{1, 2, 3, 4}, {10, 100}})[0], (Values{210, 430}));
  EXPECT_EQ(layer.backward({{1, 2}}).inputs, (std::vector<Values>{{10, 100, 20, 200}, {7, 10}}));
}

TEST(WeightLayer, OutputsItsWeightOnceForAnyBatch) {
  LayerHarness layer{{"weight", "dim=1:1:1:3 | weight_name=offset", {{2, 1, 1, 1}}}};
  EXPECT_EQ(layer.weight_name(0), "offset");
  EXPECT_EQ(layer.output_shape(), (Shape{1, 1, 1, 3}));
  layer.set_weight(0, {1, 2, 3});
  EXPECT_EQ(layer.forward({{8, 9}})[0], (Values{1, 2, 3}));
  EXPECT_EQ(layer.backward({{4, 5, 6}}).weights[0], (Values{4, 5, 6}));
}

TEST(ConstantLayer, GivesItsValuesToEachSampleAndDoesNotTrain) {
  LayerHarness layer{{"constant", "dim=2 | per_sample=true", {{2, 1, 1, 1}}}};
  layer.set_weight(0, {1, 2});
  EXPECT_EQ(layer.forward({{8, 9}})[0], (Values{1, 2, 1, 2}));
  EXPECT_FALSE(has_gradient(layer.spec()[layer.spec().weights[0]]));
}

TEST(ScaleLayer, MultipliesAndThenAdds) {
  LayerHarness layer{{"scale", "factor=-2 | offset=1", {{1, 1, 1, 2}}}};
  EXPECT_EQ(layer.forward({{3, 4}})[0], (Values{-5, -7}));
}

TEST(WhereLayer, IsUntouchedByWhatItDoesNotChoose) {
  LayerHarness layer{{"where", "", {{1, 1, 1, 3}, {1, 1, 1, 3}, {1, 1, 1, 1}}}};
  EXPECT_EQ(layer.forward({{1, 0, -2}, {5, NAN, 7}, {-INFINITY}})[0], (Values{5, -INFINITY, 7}));
}

TEST(TensorOperations, RefuseWhatDoesNotFit) {
  EXPECT_TRUE(fails_with(declaring("where", "", {full, full, {2, 2, 2, 4}}), {"3:2:4", "2:2:4"}));
  EXPECT_TRUE(fails_with(declaring("addition", "", {full, per_row}),
                         {"inputs must match: ", " is 3:2:4, ", " is 1:2:4"}));
  EXPECT_TRUE(fails_with(declaring("add", "", {full, {2, 2, 2, 4}}), {"3:2:4", "2:2:4"}));
  EXPECT_TRUE(fails_with(declaring("divide", "", {full}), {"2 inputs"}));
  EXPECT_TRUE(fails_with(declaring("matmul", "", {full, full}), {"2×4 by 2×4"}));
  EXPECT_TRUE(fails_with(declaring("matmul", "", {full, {2, 2, 4, 1}}), {"same c"}));
  EXPECT_TRUE(fails_with(declaring("cast", "tensor_dtype=FP16", {full}), {"FP16", "fp32"}));
  EXPECT_TRUE(
      fails_with(declaring("weight", "dim=2:1:3:4 | weight_name=w", {full}), {"write 1:3:4"}));
}

} // namespace
} // namespace nntrainer::test
