// Element-wise operators of several tensors.

#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <cmath>

namespace nntrainer::onnx {
namespace {

template <Term (*operation)(const Term &, const Term &)> Terms binary(const Call &call) {
  return {operation(call.input(0), call.input(1))};
}

template <Term (*operation)(const Term &, const Term &)> Terms chained(const Call &call) {
  Term y = call.input(0);
  for (size_t index = 1; index < call.input_count(); ++index)
    y = operation(y, call.input(index));
  return {y};
}

Term less(const Term &a, const Term &b) { return greater(b, a); }
Term at_most(const Term &a, const Term &b) { return negated(greater(a, b)); }
Term at_least(const Term &a, const Term &b) { return negated(greater(b, a)); }
Term either(const Term &a, const Term &b) { return negated(negated(a) * negated(b)); }
Term unequal(const Term &a, const Term &b) { return negated(equal(a, b)); }

Terms mean(const Call &call) {
  return {scaled(chained<(operator+)>(call)[0], 1 / static_cast<double>(call.input_count()))};
}

Terms pow(const Call &call) {
  const Term &x = call.input(0), &exponent = call.constant(1, "exponent");
  if (x.is_constant())
    return {folded(x, exponent, [](double a, double b) { return std::pow(a, b); })};
  const auto number = uniform_value(exponent);
  if (!number)
    fail("its exponent must be one number");
  return {expanded(power(x, *number), broadcast_dims(x.dims, exponent.dims))};
}

Terms mod(const Call &call) {
  const bool has_sign_of_dividend = call.integer("fmod", 0) == 1;
  return {
      folded(call.constant(0, "dividend"), call.constant(1, "divisor"), [&](double a, double b) {
        return has_sign_of_dividend ? std::fmod(a, b) : a - b * std::floor(a / b);
      })};
}

constexpr Operator operators[] = {
    {"Add", 2, "", binary<(operator+)>},
    {"And", 2, "", binary<(operator*)>},
    {"Div", 2, "", binary<(operator/)>},
    {"Equal", 2, "", binary<equal>},
    {"Greater", 2, "", binary<greater>},
    {"GreaterOrEqual", 2, "", binary<at_least>},
    {"Less", 2, "", binary<less>},
    {"LessOrEqual", 2, "", binary<at_most>},
    {"Max", any_count, "", chained<maximum>},
    {"Mean", any_count, "", mean},
    {"Min", any_count, "", chained<minimum>},
    {"Mod", 2, "fmod=0|1", mod},
    {"Mul", 2, "", binary<(operator*)>},
    {"Or", 2, "", binary<either>},
    {"Pow", 2, "", pow},
    {"Sub", 2, "", binary<(operator-)>},
    {"Sum", any_count, "", chained<(operator+)>},
    {"Where", 3, "",
     [](const Call &call) { return Terms{chosen(call.input(0), call.input(1), call.input(2))}; }},
    {"Xor", 2, "", binary<unequal>},
};

} // namespace

Operators arithmetic_operators() { return operators; }

} // namespace nntrainer::onnx
