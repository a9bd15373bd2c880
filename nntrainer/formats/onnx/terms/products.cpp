#include "nntrainer/formats/onnx/terms/products.h"

#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace nntrainer::onnx {
namespace {

double reduction_of(std::span<const double> row, Reduction reduction) {
  if (reduction == Reduction::Max)
    return row.empty() ? -std::numeric_limits<double>::infinity() : std::ranges::max(row);
  if (reduction == Reduction::Product)
    return std::accumulate(row.begin(), row.end(), 1.0, std::multiplies{});
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  return reduction == Reduction::Mean ? sum / static_cast<double>(row.size()) : sum;
}

Term folded_reduction(const Term &x, size_t axis, Reduction reduction) {
  const std::vector<double> values = values_of(transposed(x, moving(x.rank(), axis, x.rank() - 1)));
  const Integers dims = with(x.dims, axis, 1);
  x.network->spend(element_count(dims));
  std::vector<double> results(element_count(dims));
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = reduction_of(std::span{values}.subspan(i * x.dims[axis], x.dims[axis]), reduction);
  return derived({&x, 1}, x.type, dims, std::move(results));
}

Term reduced_along(const Term &x, size_t axis, Reduction reduction) {
  if (x.dims[axis] == 1)
    return x;
  if (x.is_constant())
    return folded_reduction(x, axis, reduction);
  if (reduction == Reduction::Product)
    fail("its input must be constant");
  const Line line{x, axis};
  if (reduction != Reduction::Max)
    return line.after(
        {reduction == Reduction::Sum ? "reduce_sum" : "reduce_mean", {}, {line.axis_setting()}}, 1);

  const Term rows = transposed(x, moving(x.rank(), axis, x.rank() - 1));
  const int64_t count = element_count(rows.sample_dims()) / x.dims[axis];
  const Outlet largest = x.network->add(
      {"pooling2d", {arranged(rows, {count, 1, x.dims[axis]})}, {{"pooling", "global_max"}}},
      {count, 1, 1});
  return flow(x, with(x.dims, axis, 1), largest);
}

/// Global pooling, if that is what the reduction is.
std::optional<Term> pooled_image(const Term &x, const std::vector<size_t> &axes,
                                 Reduction reduction) {
  if (x.is_constant() || x.rank() != 4 || axes != std::vector<size_t>{2, 3} || x.has_batch_on(2) ||
      x.has_batch_on(3) || (reduction != Reduction::Mean && reduction != Reduction::Max))
    return {};
  const Outlet image = arranged(x, natural_sizes(x.sample_dims()));
  const char *kind = reduction == Reduction::Mean ? "global_average" : "global_max";
  return flow(x, {x.dims[0], x.dims[1], 1, 1},
              x.network->add({"pooling2d", {image}, {{"pooling", kind}}}, {image.sizes[0], 1, 1}));
}

/// Of stacks of matrices that have the same leading axes.
Term folded_product(const Term &a, const Term &b, const Integers &dims) {
  const int64_t rows = dims[dims.size() - 2], columns = dims.back(), depth = a.dims.back();
  a.network->spend(element_count(dims) * std::max<int64_t>(depth / 16, 1));
  const std::vector<double> left = values_of(a), right = values_of(b);
  std::vector<double> values(element_count(dims));
  for (int64_t row = 0; row * columns < std::ssize(values); ++row)
    for (int64_t k = 0; k < depth; ++k)
      for (int64_t column = 0; column < columns; ++column)
        values[row * columns + column] +=
            left[row * depth + k] * right[(row / rows * depth + k) * columns + column];
  return derived(std::array{a, b}, a.type, dims, std::move(values));
}

Integers leading(const Integers &dims) { return {dims.begin(), dims.end() - 2}; }

Integers with_matrix(Integers stack, int64_t rows, int64_t columns) {
  stack.insert(stack.end(), {rows, columns});
  return stack;
}

Term stacked(const Term &x, const Integers &stack) {
  return expanded(x, with_matrix(stack, x.dims[x.rank() - 2], x.dims.back()));
}

/// Of two terms of one rank, which is at least 2.
Term matrix_product(const Term &a, const Term &b) {
  const size_t rank = a.rank(), row_axis = rank - 2, column_axis = rank - 1;
  if (a.dims[column_axis] != b.dims[row_axis])
    fail("cannot multiply {} by {}", text_of(a.dims), text_of(b.dims));
  const Integers stack = broadcast_dims(leading(a.dims), leading(b.dims));
  const Integers dims = with_matrix(stack, a.dims[row_axis], b.dims[column_axis]);
  if (a.is_constant() && b.is_constant())
    return folded_product(stacked(a, stack), stacked(b, stack), dims);
  if (a.has_batch_on(column_axis) || b.has_batch_on(row_axis))
    throw MixesSamples{};

  Term result = a.is_constant() ? b : a;
  const Outlet beside = result.outlet;
  Terms outer{a, b}; // as the result sees them
  outer[0].dims[column_axis] = outer[1].dims[row_axis] = 1;
  result.batch = common_batch(outer);
  result.dims = dims;

  Draft draft{"matmul"};
  for (const auto &[given, inner_axis] : {std::pair{a, column_axis}, {b, row_axis}}) {
    // The layer repeats only an operand that is a single matrix.
    Term x = element_count(leading(given.sample_dims())) == 1 ? given : stacked(given, stack);
    if (x.is_constant() && result.batch && result.batch->axis != inner_axis)
      x = sample_of(x, result.batch);
    const Sizes sizes = natural_sizes(x.sample_dims());
    draft.inputs.push_back(x.is_constant() ? constant_layer(x, sizes, beside) : arranged(x, sizes));
  }
  return flow(result, dims, a.network->add(std::move(draft), natural_sizes(result.sample_dims())));
}

} // namespace

Term reduced(const Term &x, const std::vector<size_t> &axes, Reduction reduction) {
  if (const auto pooled = pooled_image(x, axes, reduction))
    return *pooled;
  Term y = x;
  for (const size_t axis : axes)
    y = reduced_along(y, axis, reduction);
  return y;
}

Term product(const Term &a, const Term &b) {
  if (a.rank() == 0 || b.rank() == 0)
    fail("cannot multiply {} by {}", text_of(a.dims), text_of(b.dims));
  const size_t rank = std::max({a.rank(), b.rank(), size_t{2}});
  const Term y = matrix_product(with_rank(a, rank),
                                with_rank(b.rank() == 1 ? reshaped(b, {b.dims[0], 1}) : b, rank));
  Integers dims = y.dims;
  if (b.rank() == 1)
    dims.pop_back();
  return reshaped(y, a.rank() == 1 ? without(dims, rank - 2) : dims);
}

Term dense(const Term &x, const Term &weight, const Term *bias) {
  if (x.rank() == 0 || x.dims.back() != weight.dims[0])
    fail("cannot multiply {} by {}", text_of(x.dims), text_of(weight.dims));
  const int64_t units = weight.dims[1];
  if (const Term table = transposed(weight, {1, 0});
      x.network->tables.contains(identity_of(table))) {
    Draft tied{"unembedding", {}, {{"vocabulary", listed({units})}}, {{"Embedding", table}}};
    const Term y = through_rows(as_flow(x), x.rank() - 1, std::move(tied), units);
    return bias ? y + reshaped(*bias, {units}) : y;
  }
  Draft draft{"fully_connected", {}, {{"unit", listed({units})}}, {{"weight", weight}}};
  if (bias)
    draft.weights.emplace_back("bias", reshaped(*bias, {units}));
  else
    draft.settings.push_back({"disable_bias", "true"});
  return through_rows(as_flow(x), x.rank() - 1, std::move(draft), units);
}

bool spans_axes(const Term &constant, const Term &x, const std::vector<size_t> &axes) {
  Integers dims(x.rank(), 1);
  for (const size_t axis : axes)
    dims[axis] = x.dims[axis];
  return constant.is_constant() && with_rank(constant, x.rank()).dims == dims;
}

} // namespace nntrainer::onnx
