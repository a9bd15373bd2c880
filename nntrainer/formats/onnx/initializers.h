#pragma once

#include "nntrainer/formats/onnx/terms/network.h"

// Undoes what exporters do to parameters: they store transposed copies, and merge equal ones.
namespace nntrainer::onnx {

class Initializers {
public:
  explicit Initializers(const Graph &graph);

  /// A transposed copy of another initializer becomes a view of that.
  Term term_of(Network &network, const Array &array) const;

private:
  using Outline = std::tuple<int64_t, int64_t, uint32_t>;
  /// By their rows, columns and first value.
  std::map<Outline, const Array *> named_matrices;
};

/// The output `name` of an `Identity` of an initializer. That is how TorchScript's exporter writes
/// a parameter that equals an earlier one.
Term alias_of(Term initializer, const std::string &name);

} // namespace nntrainer::onnx
