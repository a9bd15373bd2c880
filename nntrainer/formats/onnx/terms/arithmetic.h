#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/formats/onnx/terms/term.h"

// Element-wise operations, which broadcast. They fold constants, and add layers for flows. Truth is
// 1 or 0.
namespace nntrainer::onnx {

/// `function` of each value of a constant, or of each pair of values of two.
Term folded(const Term &x, FunctionRef<double(double)> function);
Term folded(const Term &a, const Term &b, FunctionRef<double(double, double)> function);

/// A function that the `activation` layer has under this name.
struct Function {
  std::string_view name;
  double (*definition)(double);
};
const Function &function_named(std::string_view name);
Term activated(const Term &x, std::string_view function);

/// factor · x + offset.
Term scaled(const Term &x, double factor, double offset = 0);
Term power(const Term &x, double exponent);

Term operator+(const Term &a, const Term &b);
Term operator-(const Term &a, const Term &b);
Term operator*(const Term &a, const Term &b);
/// Integers round towards zero.
Term operator/(const Term &a, const Term &b);

Term greater(const Term &a, const Term &b);
Term equal(const Term &a, const Term &b);
Term negated(const Term &truth);
Term chosen(const Term &condition, const Term &a, const Term &b);
Term maximum(const Term &a, const Term &b);
Term minimum(const Term &a, const Term &b);

Term converted(const Term &x, ElementType type);

} // namespace nntrainer::onnx
