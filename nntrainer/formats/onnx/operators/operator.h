#pragma once

#include "nntrainer/formats/onnx/operators/call.h"

namespace nntrainer::onnx {

constexpr size_t any_count = SIZE_MAX;

struct Operator {
  std::string_view name;
  size_t most_inputs;
  /// All that it may have, as in "axis mode=edge|reflect". Any other is refused, and so is any
  /// other value where some are listed.
  std::string_view attributes;
  /// Gives its outputs, or the first few of them.
  Terms (*translate)(const Call &);
};

using Operators = std::span<const Operator>;

Operators function_operators();
Operators arithmetic_operators();
Operators constant_operators();
Operators shape_operators();
Operators indexing_operators();
Operators reduction_operators();
Operators product_operators();
Operators convolution_operators();
Operators pooling_operators();
Operators resize_operators();
Operators normalization_operators();
Operators recurrent_operators();

/// Null if it is not supported.
const Operator *find_operator(std::string_view name);

/// What can be refused without knowing the node's inputs: its operator, attributes, or too many
/// inputs.
std::vector<std::string> unsupported_in(const Node &node);

// Each recognises the last node of a pattern, and gives the layer that stands for all of them.
std::optional<Term> fused_bias(const Call &call);
std::optional<Term> fused_norm(const Call &call);
std::optional<Term> fused_attention(const Call &call);

} // namespace nntrainer::onnx
