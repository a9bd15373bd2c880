#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/base/text.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <set>

namespace nntrainer::onnx {
namespace {

bool is_weight_of(const Term &b, const Term &a) {
  return b.is_constant() && b.rank() == 2 && !a.is_constant() && a.rank() > 0;
}

Terms matmul(const Call &call) {
  const Term &a = call.input(0), &b = call.input(1);
  return {is_weight_of(b, a) ? dense(a, b) : product(a, b)};
}

Terms gemm(const Call &call) {
  const auto matrix = [&](size_t index, std::string_view flag) {
    const Term &x = call.input(index);
    if (x.rank() != 2)
      fail("it needs matrices, not {}", text_of(x.dims));
    return call.integer(flag, 0) == 1 ? transposed(x, {1, 0}) : x;
  };
  const Term a = matrix(0, "transA"), b = matrix(1, "transB");
  const double alpha = call.real("alpha", 1), beta = call.real("beta", 1);
  if (is_weight_of(b, a) && call.has(2) && alpha == 1 && beta == 1 &&
      spans_axes(call.input(2), b, {1}))
    return {dense(a, b, &call.input(2))};
  const Term y = scaled(is_weight_of(b, a) ? dense(a, b) : product(a, b), alpha);
  return {call.has(2) ? y + scaled(call.input(2), beta) : y};
}

/// A term whose axes have letters.
struct Lettered {
  Term term;
  std::string letters;

  /// With the axes `wanted`. Those that it lacks get size 1, and any others are summed over.
  Term as(const std::string &wanted) const {
    Term y = term;
    std::string all = letters;
    Order order;
    for (const char letter : wanted) {
      if (all.find(letter) == all.npos) {
        all += letter;
        y = transposed(with_rank(y, all.size()), moving(all.size(), 0, all.size() - 1));
      }
      order.push_back(all.find(letter));
    }
    for (size_t axis = 0; axis < all.size(); ++axis)
      if (wanted.find(all[axis]) == wanted.npos) {
        y = reduced(y, {axis}, Reduction::Sum);
        order.push_back(axis);
      }
    y = transposed(y, order);
    return reshaped(y, {y.dims.begin(), y.dims.begin() + wanted.size()});
  }
};

/// The letters of a term of the equation, with digits for the axes that "..." stands for.
std::string letters_of(std::string_view text, size_t rank) {
  std::string letters{text};
  if (const size_t dots = letters.find("..."); dots != letters.npos && letters.size() <= rank + 3)
    letters.replace(dots, 3,
                    std::string_view{"01234567"}.substr(most_axes + letters.size() - 3 - rank));
  if (letters.size() != rank || std::set(letters.begin(), letters.end()).size() != rank)
    fail("\"{:.40}\" does not name each of {} axes once", text, rank);
  return letters;
}

Lettered contracted(const Lettered &a, const Lettered &b, const std::string &result) {
  const auto has = [](const std::string &text, char letter) {
    return text.find(letter) != text.npos;
  };
  std::string stack, rows, columns, inner;
  for (const char letter : result)
    (!has(b.letters, letter) ? rows : !has(a.letters, letter) ? columns : stack) += letter;
  for (const char letter : a.letters)
    if (has(b.letters, letter) && !has(result, letter))
      inner += letter;

  const Term left = a.as(stack + rows + inner), right = b.as(stack + inner + columns);
  const auto matrices = [&](const Term &x, size_t row_axes) {
    const size_t cut = stack.size() + row_axes;
    Integers dims{x.dims.begin(), x.dims.begin() + stack.size()};
    dims.insert(dims.end(),
                {element_count(x.dims, stack.size(), cut), element_count(x.dims, cut, x.rank())});
    return reshaped(x, dims);
  };
  const Term y = product(matrices(left, rows.size()), matrices(right, inner.size()));
  Integers dims{y.dims.begin(), y.dims.end() - 2};
  dims.insert(dims.end(), left.dims.begin() + stack.size(), left.dims.end() - inner.size());
  dims.insert(dims.end(), right.dims.end() - columns.size(), right.dims.end());
  return {reshaped(y, dims), stack + rows + columns};
}

Terms einsum(const Call &call) {
  auto equation = call.required<std::string>("equation");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::vector<std::string_view> parts =
      split(std::string_view{equation}.substr(0, arrow), ',');
  if (arrow == equation.npos || parts.size() > 2 || parts.size() != call.input_count())
    fail("its equation must have \"->\", and a term for each of one or two inputs");

  std::vector<Lettered> operands;
  size_t unnamed = 0;
  for (const std::string_view part : parts) {
    const Term &x = call.input(operands.size());
    operands.push_back({x, letters_of(part, x.rank())});
    if (part.find("...") != part.npos)
      unnamed = std::max(unnamed, x.rank() + 3 - part.size());
  }
  const std::string_view end = std::string_view{equation}.substr(arrow + 2);
  const size_t rank = end.find("...") == end.npos ? end.size() : end.size() - 3 + unnamed;
  const std::string result = letters_of(end, std::min(rank, most_axes));
  return {(operands.size() == 1 ? operands[0] : contracted(operands[0], operands[1], result))
              .as(result)};
}

constexpr Operator operators[] = {
    {"Einsum", 2, "equation", einsum},
    {"Gemm", 3, "alpha beta transA=0|1 transB=0|1", gemm},
    {"MatMul", 2, "", matmul},
};

} // namespace

Operators product_operators() { return operators; }

std::optional<Term> fused_bias(const Call &call) {
  if (call.node.op != "Add")
    return {};
  for (const size_t side : {0, 1}) {
    const auto source = call.source(side, "MatMul");
    const Term *y = call.known(side), *bias = call.known(1 - side);
    if (source && y && bias && call.is_sole_reader(side) &&
        is_weight_of(source->input(1), source->input(0)) && spans_axes(*bias, *y, {y->rank() - 1}))
      return dense(source->input(0), source->input(1), bias);
  }
  return {};
}

} // namespace nntrainer::onnx
