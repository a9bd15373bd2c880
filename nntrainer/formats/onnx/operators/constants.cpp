// Operators whose result is known before the model runs.

#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::onnx {
namespace {

Terms literal(const Call &call) {
  Network &network = call.network;
  if (call.node.attributes.size() != 1)
    fail("it must have one value");
  if (const auto number = call.attribute<int64_t>("value_int"))
    return {filled(network, {}, static_cast<double>(*number), ElementType::Int64)};
  if (const auto number = call.attribute<float>("value_float"))
    return {filled(network, {}, *number)};
  if (const auto list = call.attribute<Integers>("value_ints"))
    return {constant(network, *list)};
  if (const auto list = call.attribute<std::vector<float>>("value_floats"))
    return {
        constant(network, ElementType::Float, {std::ssize(*list)}, {list->begin(), list->end()})};
  return {constant(network, call.required<Array>("value"))};
}

Terms constant_of_shape(const Call &call) {
  const auto given = call.attribute<Array>("value");
  const Term value = given ? constant(call.network, *given) : filled(call.network, {}, 0);
  return {expanded(reshaped(value, {}), call.integers(0, "shape"))};
}

Terms shape(const Call &call) {
  const Integers &dims = call.input(0).dims;
  const int64_t rank = std::ssize(dims);
  const auto clamped = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t first = clamped(call.integer("start", 0)),
                last = clamped(call.integer("end", rank));
  return {constant(call.network, {dims.begin() + first, dims.begin() + std::max(first, last)})};
}

Terms size(const Call &call) {
  return {filled(call.network, {}, static_cast<double>(call.input(0).count()), ElementType::Int64)};
}

Terms range(const Call &call) {
  const double start = call.number(0, "start"), delta = call.number(2, "delta");
  const double steps = std::ceil((call.number(1, "limit") - start) / delta);
  if (!(steps <= most_values))
    fail("the range is too long");
  const auto count = static_cast<int64_t>(std::max(steps, 0.0));
  call.network.spend(count);
  std::vector<double> values(count);
  for (double i = 0; double &value : values)
    value = start + i++ * delta;
  return {constant(call.network, call.input(0).type, {count}, std::move(values))};
}

constexpr Operator operators[] = {
    {"Constant", 0, "value value_int value_ints value_float value_floats", literal},
    {"ConstantOfShape", 1, "value", constant_of_shape},
    // With a condition, the translation itself goes on in the branch that is taken.
    {"If", 1, "then_branch else_branch",
     [](const Call &) -> Terms { fail("it has no condition"); }},
    {"Range", 3, "", range},
    {"Shape", 1, "start end", shape},
    {"Size", 1, "", size},
};

} // namespace

Operators constant_operators() { return operators; }

} // namespace nntrainer::onnx
