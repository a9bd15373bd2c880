#pragma once

#include "nntrainer/formats/onnx/terms/term.h"

// Operations that only move values. They fold constants, and add layers for flows.
namespace nntrainer::onnx {

Term reshaped(const Term &x, const Integers &dims);
Term transposed(const Term &x, const Order &order);
/// With axes of size 1 in front.
Term with_rank(const Term &x, size_t rank);
/// Broadcast to `dims`.
Term expanded(const Term &x, const Integers &dims);

/// `count` positions from `first` on, which must exist. The step may be negative.
Term sliced(const Term &x, size_t axis, int64_t first, int64_t count, int64_t step = 1);
/// These positions of the axis, which must exist.
Term taken(const Term &x, size_t axis, const Integers &positions);
/// A tensor of `dims`, whose elements are those at these row-major positions of `x`.
Term picked(const Term &x, const Integers &dims, const Integers &positions);

Term concatenated(Terms parts, size_t axis);

} // namespace nntrainer::onnx
