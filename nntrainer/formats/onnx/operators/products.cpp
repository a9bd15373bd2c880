#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/views.h"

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

constexpr Operator operators[] = {
    {"Gemm", "alpha beta transA=0|1 transB=0|1", gemm},
    {"MatMul", "", matmul},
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
