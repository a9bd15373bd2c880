#pragma once

#include "nntrainer/formats/onnx/formulas.h"
#include "nntrainer/formats/onnx/inputs.h"

namespace nntrainer::onnx {

/// Works out every tensor of a file, node by node, for one reading of its inputs. It goes on past
/// a node that is refused, which matters only if an output needs it.
class Translation {
public:
  Translation(const File &file, const Reading &reading);

  /// What stands in the way of some tensors.
  struct Obstacles {
    /// A line for each reason, with its nodes; "" if there is none.
    std::string report;
    bool mixes_samples = false;
    /// Those of the tensors, and of the inputs of refused nodes, that could be translated.
    Terms reached;
  };
  Obstacles obstacles_to(std::vector<std::string> tensors) const;

  bool has(const std::string &tensor) const;
  const Term &operator[](const std::string &tensor) const { return scope.at(tensor).term.value(); }

  Network network;

private:
  void count_readers(const Graph &graph);
  Entry &define(const std::string &tensor);
  void add_input(const Input &input);
  void add_graph(const Graph &graph);
  void add_node(const Node &node);
  /// None if an input is missing for a reason of its own.
  Terms translate(const Call &call);
  std::optional<Term> recognise(const Call &call);
  void take_branch(const Call &call);

  int64_t opset;
  Scope scope;
  Formulas formulas;
};

} // namespace nntrainer::onnx
