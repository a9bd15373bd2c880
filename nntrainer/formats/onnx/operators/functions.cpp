// Functions of one tensor's elements.

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"

#include <cmath>

namespace nntrainer::onnx {
namespace {

Terms plain(const Call &call, std::string_view function) {
  return {activated(call.input(0), function)};
}

Terms only_folded(const Call &call, double (*function)(double)) {
  return {folded(call.constant(0, "input"), function)};
}

/// x where it is positive, and otherwise `alpha` times `function`, which is x there too.
Term with_negative_side(const Term &x, const Term &function, double alpha) {
  return alpha == 1 ? function : scaled(activated(x, "relu"), 1 - alpha) + scaled(function, alpha);
}

Terms leaky_relu(const Call &call) {
  const double alpha = call.real("alpha", 0.01f);
  return alpha == 0.01f ? plain(call, "leaky_relu")
                        : Terms{with_negative_side(call.input(0), call.input(0), alpha)};
}

Terms elu(const Call &call) {
  return {with_negative_side(call.input(0), plain(call, "elu")[0], call.real("alpha", 1))};
}

Terms selu(const Call &call) {
  const Term y = with_negative_side(call.input(0), plain(call, "elu")[0],
                                    call.real("alpha", 1.6732632423543772));
  return {scaled(y, call.real("gamma", 1.0507009873554805))};
}

Terms celu(const Call &call) {
  const double alpha = call.real("alpha", 1);
  if (!(alpha > 0))
    fail("alpha must be above 0");
  return {scaled(activated(scaled(call.input(0), 1 / alpha), "elu"), alpha)};
}

Terms prelu(const Call &call) {
  const Term &x = call.input(0);
  const Term positive = activated(x, "relu");
  Term slope = call.input(1);
  if (slope.is_constant() && slope.numbers->source >= Source::Initializer)
    slope.numbers->source = Source::Slope;
  return {positive + (x - positive) * slope};
}

Terms hard_sigmoid(const Call &call) {
  const double alpha = call.real("alpha", 0.2), beta = call.real("beta", 0.5);
  return {activated(scaled(call.input(0), 6 * alpha, 6 * beta - 3), "hard_sigmoid")};
}

Terms clip(const Call &call) {
  Term y = call.input(0);
  if (call.has(1))
    y = maximum(y, call.input(1));
  if (call.has(2))
    y = minimum(y, call.input(2));
  return {y};
}

Terms erf(const Call &call) {
  if (!call.input(0).is_constant())
    fail("it is supported only as a part of GELU");
  return only_folded(call, std::erf);
}

Terms is_nan(const Call &call) {
  // Attention asks, for rows that are all masked. Our softmax gives zeros there.
  if (call.source(0, "Softmax"))
    return {filled(call.network, call.input(0).dims, 0, ElementType::Bool)};
  return {converted(only_folded(call, [](double x) -> double { return std::isnan(x); })[0],
                    ElementType::Bool)};
}

Terms dropout(const Call &call) {
  const bool is_active = call.has(2) && call.number(2, "training_mode") != 0;
  const double ratio = call.has(1) ? call.number(1, "ratio") : call.real("ratio", 0.5);
  const Term &x = call.input(0);
  if (!is_active || ratio == 0)
    return {x, filled(call.network, x.dims, 1, ElementType::Bool)};
  if (call.attribute<int64_t>("seed"))
    fail("the attribute seed is not supported in training mode");
  return {through(as_flow(x), {"dropout", {}, {{"dropout_rate", number_text(ratio)}}})};
}

Terms cast(const Call &call) {
  const auto type = call.required<int64_t>("to");
  if (type < 0 || type > static_cast<int64_t>(ElementType::BFloat16))
    fail("to = {} is not supported", type);
  return {converted(call.input(0), static_cast<ElementType>(type))};
}

constexpr Operator operators[] = {
    {"Abs", 1, "", [](const Call &call) { return plain(call, "abs"); }},
    {"Cast", 1, "to saturate", cast},
    {"CastLike", 2, "saturate",
     [](const Call &call) { return Terms{converted(call.input(0), call.input(1).type)}; }},
    {"Ceil", 1, "", [](const Call &call) { return only_folded(call, std::ceil); }},
    {"Celu", 1, "alpha", celu},
    {"Clip", 3, "", clip},
    {"Cos", 1, "", [](const Call &call) { return plain(call, "cos"); }},
    {"Dropout", 3, "ratio seed", dropout},
    {"Elu", 1, "alpha", elu},
    {"Erf", 1, "", erf},
    {"Exp", 1, "", [](const Call &call) { return plain(call, "exp"); }},
    {"Floor", 1, "", [](const Call &call) { return only_folded(call, std::floor); }},
    {"Gelu", 1, "approximate=none|tanh",
     [](const Call &call) {
       return plain(call, call.text("approximate", "none") == "tanh" ? "tanh_gelu" : "gelu");
     }},
    {"HardSigmoid", 1, "alpha beta", hard_sigmoid},
    {"HardSwish", 1, "", [](const Call &call) { return plain(call, "hard_swish"); }},
    {"IsNaN", 1, "", is_nan},
    {"LeakyRelu", 1, "alpha", leaky_relu},
    {"Log", 1, "", [](const Call &call) { return plain(call, "log"); }},
    {"Mish", 1, "", [](const Call &call) { return plain(call, "mish"); }},
    {"Neg", 1, "", [](const Call &call) { return Terms{scaled(call.input(0), -1)}; }},
    {"Not", 1, "", [](const Call &call) { return Terms{negated(call.input(0))}; }},
    {"PRelu", 2, "", prelu},
    {"Reciprocal", 1, "", [](const Call &call) { return Terms{power(call.input(0), -1)}; }},
    {"Relu", 1, "", [](const Call &call) { return plain(call, "relu"); }},
    {"Selu", 1, "alpha gamma", selu},
    {"Sigmoid", 1, "", [](const Call &call) { return plain(call, "sigmoid"); }},
    {"Sign", 1, "", [](const Call &call) { return plain(call, "sign"); }},
    {"Sin", 1, "", [](const Call &call) { return plain(call, "sin"); }},
    {"Softplus", 1, "", [](const Call &call) { return plain(call, "softplus"); }},
    {"Softsign", 1, "",
     [](const Call &call) { return Terms{call.input(0) / scaled(plain(call, "abs")[0], 1, 1)}; }},
    {"Sqrt", 1, "", [](const Call &call) { return plain(call, "sqrt"); }},
    {"Tan", 1, "", [](const Call &call) { return plain(call, "tan"); }},
    {"Tanh", 1, "", [](const Call &call) { return plain(call, "tanh"); }},
};

} // namespace

Operators function_operators() { return operators; }

} // namespace nntrainer::onnx
