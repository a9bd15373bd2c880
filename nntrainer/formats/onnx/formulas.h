#pragma once

#include "nntrainer/formats/onnx/operators/call.h"

namespace nntrainer::onnx {

/// Finds the activations that exporters write out, such as GELU or x · sigmoid(x). Each has many
/// spellings, so they are known by their values: a chain of element-wise nodes that combines one
/// tensor with plain numbers is folded at sample points, and compared with each function there.
class Formulas {
public:
  /// Call it for every node, in order. Gives the activation that ends in this node, if any does.
  std::optional<Term> follow(const Call &call);

private:
  /// A tensor as a function of the tensor `root`.
  struct Curve {
    std::string root;
    Term argument;
    std::vector<double> values;
  };

  std::vector<Curve> curves_into(const Call &call, size_t input) const;

  std::unordered_map<std::string, std::vector<Curve>> curves;
};

} // namespace nntrainer::onnx
