#pragma once

#include "nntrainer/formats/onnx/terms/term.h"

// Operations that sum, or compare, along axes.
namespace nntrainer::onnx {

enum class Reduction { Sum, Mean, Max, Product };

/// The axes, which are sorted, stay with size 1.
Term reduced(const Term &x, const std::vector<size_t> &axes, Reduction reduction);

/// As NumPy's matmul. Neither operand becomes a weight for being on the right: see `dense`.
Term product(const Term &a, const Term &b);

/// A `fully_connected` layer, with a constant [in, out] matrix and perhaps a bias of `out` values.
Term dense(const Term &x, const Term &weight, const Term *bias = nullptr);

/// Whether the constant has a value for each position of those axes of `x`, and no more.
bool spans_axes(const Term &constant, const Term &x, const std::vector<size_t> &axes);

} // namespace nntrainer::onnx
