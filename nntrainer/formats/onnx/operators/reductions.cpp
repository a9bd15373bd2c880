#include "nntrainer/formats/onnx/operators/reductions.h"

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/formats/onnx/terms/views.h"

namespace nntrainer::onnx {
namespace {

Term reduce(const Call &call, const Term &x, Reduction reduction) {
  const std::vector<size_t> axes = reduced_axes(call);
  const Term y = reduced(x, axes, reduction);
  Integers dims = y.dims;
  if (call.integer("keepdims", 1) == 0)
    for (size_t removed = 0; const size_t axis : axes)
      dims = without(dims, axis - removed++);
  return reshaped(y, dims);
}

template <Reduction reduction> Terms plain(const Call &call) {
  return {reduce(call, call.input(0), reduction)};
}

Terms reduce_min(const Call &call) {
  const Term x = converted(call.input(0), ElementType::Double);
  Term y = scaled(reduce(call, scaled(x, -1), Reduction::Max), -1);
  y.type = call.input(0).type;
  return {y};
}

Terms sum_of_squares(const Call &call) {
  return {reduce(call, power(call.input(0), 2), Reduction::Sum)};
}

Terms log_sum_exp(const Call &call) {
  const Term &x = call.input(0);
  const Term largest = reduced(x, reduced_axes(call), Reduction::Max);
  const Term sum = reduce(call, activated(x - largest, "exp"), Reduction::Sum);
  return {activated(sum, "log") + reshaped(largest, sum.dims)};
}

/// Calls `along` with the input and the axis. Before opset 13, that is all from `axis` on.
Terms softmax_like(const Call &call, Term (*along)(const Term &, size_t)) {
  const Term &x = call.input(0);
  const size_t axis = softmax_axis(call);
  if (call.opset >= 13)
    return {along(x, axis)};
  Integers dims{x.dims.begin(), x.dims.begin() + axis};
  dims.push_back(element_count(x.dims, axis, x.rank()));
  return {reshaped(along(reshaped(x, dims), axis), x.dims)};
}

Term softmax(const Term &x, size_t axis) {
  Term rows = as_flow(x);
  // Equal weights that are as many as the samples only look like a constant for each sample.
  if (is_parameter(x) && rows.has_batch_on(axis) && x.strides[axis] != 0)
    rows = as_flow(x, x);
  return through_rows(rows, axis, {"activation", {}, {{"activation", "softmax"}}}, x.dims[axis]);
}

Term log_softmax(const Term &x, size_t axis) {
  const Term shifted = x - reduced(x, {axis}, Reduction::Max);
  return shifted - activated(reduced(activated(shifted, "exp"), {axis}, Reduction::Sum), "log");
}

/// A product with a triangle of ones.
Terms cumulative_sum(const Call &call) {
  const Term &x = call.input(0);
  const Integers axes = call.integers(1, "axis");
  if (axes.size() != 1)
    fail("its axis must be one number");
  const size_t axis = axis_in(axes[0], x.rank()), last = x.rank() - 1;
  const int64_t n = x.dims[axis], gap = call.integer("exclusive", 0);
  const int64_t direction = call.integer("reverse", 0) == 1 ? -1 : 1;
  call.network.spend(n * n);
  std::vector<double> ones;
  for_each_offset({n, n}, {-direction, direction}, 0,
                  [&](int64_t distance) { ones.push_back(distance >= gap); });
  const Term sums = product(transposed(x, moving(x.rank(), axis, last)),
                            constant(call.network, ElementType::Float, {n, n}, std::move(ones)));
  return {transposed(sums, moving(x.rank(), last, axis))};
}

constexpr std::string_view attributes = "axes keepdims=0|1 noop_with_empty_axes=0|1";

constexpr Operator operators[] = {
    {"CumSum", 2, "exclusive=0|1 reverse=0|1", cumulative_sum},
    {"LogSoftmax", 1, "axis", [](const Call &call) { return softmax_like(call, log_softmax); }},
    {"ReduceL1", 2, attributes,
     [](const Call &call) {
       return Terms{reduce(call, activated(call.input(0), "abs"), Reduction::Sum)};
     }},
    {"ReduceL2", 2, attributes,
     [](const Call &call) { return Terms{activated(sum_of_squares(call)[0], "sqrt")}; }},
    {"ReduceLogSumExp", 2, attributes, log_sum_exp},
    {"ReduceMax", 2, attributes, plain<Reduction::Max>},
    {"ReduceMean", 2, attributes, plain<Reduction::Mean>},
    {"ReduceMin", 2, attributes, reduce_min},
    {"ReduceProd", 2, attributes, plain<Reduction::Product>},
    {"ReduceSum", 2, attributes, plain<Reduction::Sum>},
    {"ReduceSumSquare", 2, attributes, sum_of_squares},
    {"Softmax", 1, "axis", [](const Call &call) { return softmax_like(call, softmax); }},
};

} // namespace

Operators reduction_operators() { return operators; }

std::vector<size_t> reduced_axes(const Call &call) {
  const size_t rank = call.input(0).rank();
  const Integers axes = call.list("axes", 1).value_or(Integers{});
  return axes.empty() && call.integer("noop_with_empty_axes", 0) == 0 ? natural_order(rank)
                                                                      : axes_in(axes, rank);
}

size_t softmax_axis(const Call &call) {
  return axis_in(call.integer("axis", call.opset >= 13 ? -1 : 1), call.input(0).rank());
}

} // namespace nntrainer::onnx
