#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/operators/reductions.h"
#include "nntrainer/formats/onnx/operators/windows.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

/// The layers need one above 0.
Setting epsilon_setting(double epsilon) {
  if (epsilon < 0)
    fail("epsilon must not be negative");
  return {"epsilon", number_text(std::max(epsilon, 1e-37))};
}

/// A norm that has yet to get its gamma and beta.
struct Norm {
  enum class Kind { Layer, RootMeanSquare, Group };

  Kind kind;
  Term x;
  /// Those that gamma and beta run along. They are neighbours.
  std::vector<size_t> axes;
  double epsilon;
  int64_t groups = 1;

  Term with_weights(const Term *gamma, const Term *beta) const {
    const int64_t width = element_count(x.dims, axes.front(), axes.back() + 1);
    const auto vector = [&](const Term *given, double otherwise) {
      return given ? reshaped(*given, {width}) : filled(*x.network, {width}, otherwise);
    };
    Draft draft{"", {}, {epsilon_setting(epsilon)}, {{"gamma", vector(gamma, 1)}}};
    if (kind != Kind::RootMeanSquare)
      draft.weights.emplace_back("beta", vector(beta, 0));
    return reshaped(kind == Kind::Group ? over_groups(std::move(draft))
                                        : over_rows(std::move(draft), width),
                    x.dims);
  }

private:
  Term over_groups(Draft draft) const {
    const Term image = as_image(
        x.rank() == 4 ? x
                      : reshaped(x, {x.dims[0], x.dims[1], element_count(x.dims, 2, x.rank())}));
    draft.type = "group_normalization";
    draft.settings.push_back({"groups", listed({groups})});
    return through_image(image, std::move(draft), {image.dims[1], image.dims[2], image.dims[3]});
  }

  Term over_rows(Draft draft, int64_t width) const {
    Integers dims = x.dims;
    dims.erase(dims.begin() + axes.front(), dims.begin() + axes.back());
    const Term rows = reshaped(as_flow(x), with(dims, axes.front(), width));
    if (kind == Kind::RootMeanSquare) {
      draft.type = "rms_norm";
      return through_rows(rows, axes.front(), std::move(draft), width);
    }
    const Line line{rows, axes.front()};
    draft.type = "layer_normalization";
    draft.settings.push_back(line.axis_setting());
    return line.after(std::move(draft), width);
  }
};

Terms layer_normalization(const Call &call) {
  const Term &x = call.input(0);
  std::vector<size_t> axes = natural_order(x.rank());
  axes.erase(axes.begin(), axes.begin() + axis_in(call.integer("axis", -1), x.rank()));
  const Norm norm{Norm::Kind::Layer, x, axes, call.real("epsilon", 1e-5f)};
  const Term &gamma = call.input(1), *beta = call.known(2);

  Terms results;
  if (spans_axes(gamma, x, axes) && (!beta || spans_axes(*beta, x, axes))) {
    results = {norm.with_weights(&gamma, beta)};
  } else {
    const Term y = norm.with_weights(nullptr, nullptr) * gamma;
    results = {beta ? y + *beta : y};
  }
  if (call.gives(1) || call.gives(2)) {
    const Term mean = reduced(x, axes, Reduction::Mean);
    const Term variance = reduced(power(x - mean, 2), axes, Reduction::Mean);
    results.insert(results.end(), {mean, power(scaled(variance, 1, norm.epsilon), -0.5)});
  }
  return results;
}

int64_t channels_of(const Term &x) {
  if (x.rank() < 2)
    fail("{} has no channels", text_of(x.dims));
  return x.dims[1];
}

Terms instance_normalization(const Call &call) {
  const Term &x = call.input(0);
  const Norm norm{Norm::Kind::Group, x, {1}, call.real("epsilon", 1e-5f), channels_of(x)};
  return {norm.with_weights(&call.constant(1, "scale"), &call.constant(2, "bias"))};
}

Terms group_normalization(const Call &call) {
  const Term &x = call.input(0);
  const auto groups = call.required<int64_t>("num_groups");
  if (groups < 1 || channels_of(x) % groups != 0)
    fail("num_groups = {} does not divide {} channels", groups, channels_of(x));
  // Up to opset 20, there is a value for each group.
  const auto per_channel = [&](const Term &given) {
    return given.count() != groups
               ? given
               : expanded(reshaped(given, {groups, 1}), {groups, x.dims[1] / groups});
  };
  const Term gamma = per_channel(call.constant(1, "scale"));
  const Term beta = per_channel(call.constant(2, "bias"));
  return {Norm{Norm::Kind::Group, x, {1}, call.real("epsilon", 1e-5f), groups}.with_weights(&gamma,
                                                                                            &beta)};
}

/// The layer decides by the step which statistics it takes, and not by `training_mode`.
Terms batch_normalization(const Call &call) {
  const int64_t channels = channels_of(call.input(0));
  const Line line{as_flow(call.input(0)), 1};
  const double momentum = std::clamp(call.real("momentum", 0.9f), 1e-6, 1 - 1e-6);
  Draft draft{"batch_normalization",
              {},
              {line.axis_setting(),
               epsilon_setting(call.real("epsilon", 1e-5f)),
               {"momentum", number_text(momentum)}}};
  for (size_t index = 1; const char *name : {"gamma", "beta", "moving_mean", "moving_variance"})
    draft.weights.emplace_back(name, reshaped(call.constant(index++, name), {channels}));
  return {line.after(std::move(draft), channels)};
}

constexpr Operator operators[] = {
    {"BatchNormalization", 5, "epsilon momentum training_mode=0|1", batch_normalization},
    {"GroupNormalization", 3, "epsilon num_groups", group_normalization},
    {"InstanceNormalization", 3, "epsilon", instance_normalization},
    {"LayerNormalization", 3, "axis epsilon stash_type=1", layer_normalization},
};

bool is_number(const Term *x, double number) { return x && uniform_value(*x) == number; }

/// The node that gives an input, past any conversions between floats.
std::optional<Call> source_of(const Call &call, size_t index, std::string_view op) {
  const auto cast = call.source(index, "Cast");
  const bool changes_nothing = cast && call.known(index) && is_float(call.input(index).type);
  return changes_nothing ? cast->source(0, op) : call.source(index, op);
}

/// The norm of the input `index` of `call`, if `root` is √(mean(input²) + ε).
std::optional<Norm> norm_by_root(const Call &call, size_t index, const Call &root) {
  const auto sum = root.source(0, "Add");
  const auto mean = sum ? sum->source(0, "ReduceMean") : std::nullopt;
  const auto square = mean ? mean->source(0, "Pow") : std::nullopt;
  const Term &x = call.input(index);
  if (!square || !is_same_flow(square->input(0), x) || !is_number(square->known(1), 2) ||
      mean->integer("keepdims", 1) != 1 || sum->input(1).count() != 1 ||
      sum->input(1).rank() > x.rank() || square->input(1).count() != 1)
    return {};
  const std::vector<size_t> axes = reduced_axes(*mean);
  const auto epsilon = uniform_value(sum->input(1));
  if (!epsilon || *epsilon < 0 || axes.empty() || axes.back() - axes.front() + 1 != axes.size())
    return {};

  const auto difference = call.source(index, "Sub");
  const auto centre = difference ? difference->source(1, "ReduceMean") : std::nullopt;
  if (centre && is_same_flow(centre->input(0), difference->input(0)) &&
      reduced_axes(*centre) == axes && centre->integer("keepdims", 1) == 1)
    return Norm{Norm::Kind::Layer, difference->input(0), axes, *epsilon};
  return Norm{Norm::Kind::RootMeanSquare, x, axes, *epsilon};
}

/// x / root, or x times its reciprocal.
std::optional<Norm> written_out_norm(const Call &call) {
  if (const auto root = call.source(1, "Sqrt"); root && call.node.op == "Div")
    return norm_by_root(call, 0, *root);
  if (call.node.op != "Mul")
    return {};
  const auto reciprocal = call.source(1, "Reciprocal"), quotient = call.source(1, "Div");
  const bool is_inverse = quotient && quotient->input(0).rank() < 2 &&
                          quotient->input(0).count() == 1 && is_number(quotient->known(0), 1);
  const auto root = reciprocal   ? reciprocal->source(0, "Sqrt")
                    : is_inverse ? quotient->source(1, "Sqrt")
                                 : std::nullopt;
  return root ? norm_by_root(call, 0, *root) : std::nullopt;
}

/// PyTorch writes it as an instance norm of [b, groups, rest].
std::optional<Norm> group_norm(const Call &reshape, const Term &result) {
  const auto norm = reshape.source(0, "InstanceNormalization");
  const auto grouping = norm ? norm->source(0, "Reshape") : std::nullopt;
  if (!grouping || !is_number(norm->known(1), 1) || !is_number(norm->known(2), 0))
    return {};
  const Term &x = grouping->input(0), &groups = norm->input(0);
  if (x.dims != result.dims || x.rank() < 2 || groups.dims[0] != x.dims[0] ||
      x.dims[1] % groups.dims[1] != 0)
    return {};
  return Norm{Norm::Kind::Group, x, {1}, norm->real("epsilon", 1e-5f), groups.dims[1]};
}

/// The norm that gives that input of `call`.
std::optional<Norm> norm_at(const Call &call, size_t index) {
  if (const auto reshape = call.source(index, "Reshape"))
    return group_norm(*reshape, call.input(index));
  for (const std::string_view op : {"Div", "Mul"})
    if (const auto source = source_of(call, index, op))
      return written_out_norm(*source);
  return {};
}

/// A norm times its gamma, and that gamma.
std::optional<std::pair<Norm, Term>> scaled_norm(const Call &product) {
  for (const size_t side : {0, 1})
    if (const auto norm = norm_at(product, side);
        norm && spans_axes(product.input(1 - side), norm->x, norm->axes))
      return {{*norm, product.input(1 - side)}};
  return {};
}

} // namespace

Operators normalization_operators() { return operators; }

std::optional<Term> fused_norm(const Call &call) {
  if (!call.known(0) || !call.known(1))
    return {};
  if (const auto norm = written_out_norm(call))
    return norm->with_weights(nullptr, nullptr);
  if (const auto scaled = call.node.op == "Mul" ? scaled_norm(call) : std::nullopt)
    return scaled->first.with_weights(&scaled->second, nullptr);
  if (call.node.op != "Add")
    return {};
  for (const size_t side : {0, 1}) {
    const auto product = call.source(side, "Mul");
    const auto scaled = product && call.is_sole_reader(side) ? scaled_norm(*product) : std::nullopt;
    if (const Term &beta = call.input(1 - side);
        scaled && scaled->first.kind != Norm::Kind::RootMeanSquare &&
        spans_axes(beta, scaled->first.x, scaled->first.axes))
      return scaled->first.with_weights(&scaled->second, &beta);
  }
  return {};
}

} // namespace nntrainer::onnx
