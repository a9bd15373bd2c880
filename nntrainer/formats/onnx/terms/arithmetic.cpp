#include "nntrainer/formats/onnx/terms/arithmetic.h"

#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nntrainer::onnx {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return x > 40 ? x : std::log1p(std::exp(x)); }
double elu(double x) { return x > 0 ? x : std::expm1(x); }
double hard_sigmoid(double x) { return std::clamp(x / 6 + 0.5, 0.0, 1.0); }
double tanh_gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

constexpr Function functions[] = {
    {"abs", [](double x) { return std::abs(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"elu", elu},
    {"exp", [](double x) { return std::exp(x); }},
    {"gelu", [](double x) { return x / 2 * (1 + std::erf(x / std::numbers::sqrt2)); }},
    {"hard_sigmoid", hard_sigmoid},
    {"hard_swish", [](double x) { return x * hard_sigmoid(x); }},
    {"leaky_relu", [](double x) { return x > 0 ? x : 0.01 * x; }},
    {"log", [](double x) { return std::log(x); }},
    {"mish", [](double x) { return x * std::tanh(softplus(x)); }},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"relu6", [](double x) { return std::clamp(x, 0.0, 6.0); }},
    {"sigmoid", sigmoid},
    {"sigmoid_gelu", [](double x) { return x * sigmoid(1.702 * x); }},
    {"sign", [](double x) -> double { return (x > 0) - (x < 0); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"softplus", softplus},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"step", [](double x) -> double { return x > 0; }},
    {"swish", [](double x) { return x * sigmoid(x); }},
    {"tan", [](double x) { return std::tan(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"tanh_gelu", tanh_gelu},
};

Term typed(Term x, ElementType type) {
  x.type = type;
  return x;
}

/// Where c, h and w start and end among a term's axes.
using Cuts = std::array<size_t, 4>;

Sizes sizes_between(const Integers &dims, const Cuts &cuts) {
  return {element_count(dims, cuts[0], cuts[1]), element_count(dims, cuts[1], cuts[2]),
          element_count(dims, cuts[2], cuts[3])};
}

/// The cuts at which the operands still broadcast, and the fewest values must be reshaped.
std::optional<Cuts> best_cuts(const Terms &operands, const Integers &dims) {
  const size_t rank = dims.size();
  std::optional<Cuts> best;
  int64_t most_in_place = -1;
  for (size_t w = std::max<size_t>(rank, 1); w-- > 0;)
    for (size_t h = w + 1; h-- > 0;) {
      const Cuts cuts{0, h == w && h > 0 ? h - 1 : h, w, rank};
      const Sizes whole = sizes_between(dims, cuts);
      bool broadcasts = true;
      int64_t in_place = 0;
      for (const Term &x : operands) {
        const Sizes own = sizes_between(x.sample_dims(), cuts);
        for (size_t axis = 0; axis < 3; ++axis)
          broadcasts &= own[axis] == 1 || own[axis] == whole[axis];
        in_place += !x.is_constant() && own == x.outlet.sizes ? element_count(own) : 0;
      }
      if (broadcasts && in_place > most_in_place) {
        best = cuts;
        most_in_place = in_place;
      }
    }
  return best;
}

/// A layer whose inputs broadcast. They take the order of axes that the largest flow has.
Term elementwise(std::string type, Terms operands) {
  Integers dims;
  for (const Term &x : operands)
    dims = broadcast_dims(dims, x.dims);
  for (Term &x : operands)
    x = with_rank(x, dims.size());
  const Term lead = leader_of(operands);
  const Order order = storage_order(lead);

  for (Term &x : operands)
    x = transposed(x, order);
  Term result = transposed({lead.network, lead.type, dims, dims}, order);
  result.batch = common_batch(operands);
  for (Term &x : operands)
    if (x.is_constant())
      x = sample_of(x, result.batch);

  const Integers sample = result.sample_dims();
  std::optional<Cuts> cuts = best_cuts(operands, sample);
  if (!cuts) {
    for (Term &x : operands)
      x = expanded(x, x.is_constant() ? sample : result.dims);
    cuts = best_cuts(operands, sample);
  }
  Draft draft{std::move(type)};
  for (const Term &x : operands) {
    const Sizes sizes = sizes_between(x.sample_dims(), cuts.value());
    draft.inputs.push_back(x.is_constant() ? constant_layer(x, sizes, lead.outlet)
                                           : arranged(x, sizes));
  }
  // That one takes an activation as its epilogue.
  if (draft.type == "add" && draft.inputs[0].sizes == draft.inputs[1].sizes)
    draft.type = "addition";
  const Outlet outlet = lead.network->add(std::move(draft), sizes_between(sample, *cuts));
  return transposed(flow(result, result.dims, outlet), inverse(order));
}

/// The number that `constant` is to `other`, unless it does more to that than a setting could.
std::optional<double> number_beside(const Term &constant, const Term &other) {
  if (other.is_constant() || !constant.is_constant() ||
      element_count(broadcast_dims(constant.dims, other.dims)) != other.count())
    return {};
  const auto number = plain_number(constant);
  return number && std::isfinite(static_cast<float>(*number)) ? number : std::nullopt;
}

bool are_constant(const Term &a, const Term &b) { return a.is_constant() && b.is_constant(); }

} // namespace

Term folded(const Term &x, FunctionRef<double(double)> function) {
  std::vector<double> values = values_of(x);
  std::ranges::transform(values, values.begin(), function);
  return derived({&x, 1}, x.type, x.dims, std::move(values));
}

Term folded(const Term &a, const Term &b, FunctionRef<double(double, double)> function) {
  const Integers dims = broadcast_dims(a.dims, b.dims);
  std::vector<double> values = values_of(expanded(a, dims));
  std::ranges::transform(values, values_of(expanded(b, dims)), values.begin(), function);
  return derived(std::array{a, b}, b.type == ElementType::Double ? b.type : a.type, dims,
                 std::move(values));
}

const Function &function_named(std::string_view name) {
  return *std::ranges::find(functions, name, &Function::name);
}

Term activated(const Term &x, std::string_view function) {
  if (x.is_constant())
    return folded(x, function_named(function).definition);
  return through(x, {"activation", {}, {{"activation", std::string{function}}}});
}

Term scaled(const Term &x, double factor, double offset) {
  if (x.is_constant())
    return folded(x, [&](double value) { return factor * value + offset; });
  Draft draft{"scale"};
  if (factor != 1)
    draft.settings.push_back({"factor", number_text(factor)});
  if (offset != 0)
    draft.settings.push_back({"offset", number_text(offset)});
  return draft.settings.empty() ? x : through(x, std::move(draft));
}

Term power(const Term &x, double exponent) {
  if (x.is_constant())
    return folded(x, [&](double value) { return std::pow(value, exponent); });
  return through(x, {"pow", {}, {{"exponent", number_text(exponent)}}});
}

Term operator+(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return folded(a, b, std::plus{});
  if (a.is_constant())
    return b + a;
  if (const auto number = number_beside(b, a))
    return scaled(with_rank(a, b.rank()), 1, *number);
  return elementwise("add", {a, b});
}

Term operator-(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return folded(a, b, std::minus{});
  if (const auto number = number_beside(b, a))
    return scaled(with_rank(a, b.rank()), 1, -*number);
  if (const auto number = number_beside(a, b))
    return scaled(with_rank(b, a.rank()), -1, *number);
  return elementwise("subtract", {a, b});
}

Term operator*(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return folded(a, b, std::multiplies{});
  if (a.is_constant())
    return b * a;
  if (const auto number = number_beside(b, a))
    return scaled(with_rank(a, b.rank()), *number);
  return elementwise("multiply", {a, b});
}

Term operator/(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return folded(a, b, std::divides{});
  if (!is_float(a.type))
    fail("only constant integers can be divided");
  if (const auto number = number_beside(b, a); number && std::abs(*number) > 1e-30)
    return scaled(with_rank(a, b.rank()), 1 / *number);
  return elementwise("divide", {a, b});
}

Term greater(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return typed(folded(a, b, std::greater{}), ElementType::Bool);
  return typed(activated(a - b, "step"), ElementType::Bool);
}

Term equal(const Term &a, const Term &b) {
  if (are_constant(a, b))
    return typed(folded(a, b, std::equal_to{}), ElementType::Bool);
  return negated(converted(typed(a - b, ElementType::Float), ElementType::Bool));
}

Term negated(const Term &truth) { return scaled(truth, -1, 1); }

Term chosen(const Term &condition, const Term &a, const Term &b) {
  const Integers dims = broadcast_dims(condition.dims, broadcast_dims(a.dims, b.dims));
  if (const auto always = uniform_value(condition))
    if (const Term &x = *always != 0 ? a : b; x.is_constant() || x.dims == dims)
      return expanded(x, dims);
  if (!condition.is_constant() || !are_constant(a, b))
    return typed(elementwise("where", {condition, a, b}), a.type);

  std::vector<double> values = values_of(expanded(condition, dims));
  const std::vector<double> yes = values_of(expanded(a, dims)), no = values_of(expanded(b, dims));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = values[i] != 0 ? yes[i] : no[i];
  return derived(std::array{a, b}, a.type, dims, std::move(values));
}

Term maximum(const Term &a, const Term &b) { return chosen(greater(b, a), b, a); }
Term minimum(const Term &a, const Term &b) { return chosen(greater(a, b), b, a); }

Term converted(const Term &x, ElementType type) {
  if (element_bytes(type) == 0)
    fail("{} is not supported", name_of(type));
  if (type == x.type || is_float(type))
    return typed(x, type);
  if (x.is_constant())
    return derived({&x, 1}, type, x.dims, values_of(x));
  if (type == ElementType::Bool)
    return typed(activated(activated(x, "abs"), "step"), type);
  if (is_float(x.type))
    fail("only constants can be rounded to integers");
  return typed(x, type);
}

} // namespace nntrainer::onnx
