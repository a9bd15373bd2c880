#include "nntrainer/formats/onnx/formulas.h"

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::onnx {
namespace {

constexpr std::string_view parts[] = {"Add", "Clip", "Div",  "Erf",     "HardSigmoid", "Max", "Min",
                                      "Mul", "Pow",  "Relu", "Sigmoid", "Softplus",    "Tanh"};

constexpr std::string_view activations[] = {"relu",       "relu6",        "hard_sigmoid",
                                            "hard_swish", "swish",        "gelu",
                                            "tanh_gelu",  "sigmoid_gelu", "mish"};

/// More than any of them takes.
constexpr size_t most_roots = 10;

/// Close together where the functions bend, and far out to find any limit that a chain sets.
const std::vector<double> &sample_points() {
  static const std::vector<double> points = [] {
    std::vector<double> all{0};
    for (double x = 1e-12; x < 1e30; x *= x < 0.01 || x > 16 ? 64 : 1.25)
      all.insert(all.end(), {x, -x});
    return all;
  }();
  return points;
}

/// Files round their constants to floats. The two forms of GELU are a thousand times further apart.
bool is_curve_of(const Function &function, const std::vector<double> &values) {
  return std::ranges::equal(sample_points(), values, [&](double x, double y) {
    const double exact = function.definition(x);
    return std::abs(y - exact) <= 4e-7 * std::max(std::abs(exact), std::min(std::abs(x), 1.0));
  });
}

bool is_plain_number(const Term *x) {
  return x && x->rank() <= 1 && x->is_constant() && x->count() == 1;
}

} // namespace

std::vector<Formulas::Curve> Formulas::curves_into(const Call &call, size_t input) const {
  const std::string &name = call.node.inputs[input];
  const auto earlier = curves.find(name);
  std::vector<Curve> all = earlier == curves.end() ? std::vector<Curve>{} : earlier->second;
  if (const Term *x = call.known(input);
      x && !x->is_constant() && x->rank() > 0 && is_float(x->type))
    all.push_back({name, *x, sample_points()});
  if (all.size() > most_roots)
    all.erase(all.begin());
  return all;
}

std::optional<Term> Formulas::follow(const Call &call) {
  const Node &node = call.node;
  if (std::ranges::count(parts, node.op) == 0 || node.inputs.size() > 3)
    return {};
  Scope numbers;
  std::map<std::string, std::vector<Curve>> varying;
  for (size_t i = 0; i < node.inputs.size(); ++i)
    if (is_plain_number(call.known(i)))
      numbers[node.inputs[i]].term = call.input(i);
    else if (call.has(i))
      varying[node.inputs[i]] = curves_into(call, i);
  if (varying.empty())
    return {};

  std::optional<Term> recognised;
  for (const Curve &candidate : varying.begin()->second) {
    Scope scope = numbers;
    for (const auto &[name, list] : varying)
      if (const auto curve = std::ranges::find(list, candidate.root, &Curve::root);
          curve != list.end())
        scope[name].term =
            constant(call.network, ElementType::Double, {std::ssize(curve->values)}, curve->values);
    if (scope.size() < numbers.size() + varying.size())
      continue;
    std::vector<double> values =
        values_of(find_operator(node.op)->translate({node, scope, call.network, call.opset})[0]);
    for (const std::string_view name : activations)
      if (!recognised && is_curve_of(function_named(name), values))
        recognised = activated(candidate.argument, name);
    curves[node.outputs[0]].push_back({candidate.root, candidate.argument, std::move(values)});
  }
  return recognised;
}

} // namespace nntrainer::onnx
