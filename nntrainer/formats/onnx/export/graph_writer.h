#pragma once

#include "nntrainer/formats/onnx/file.h"
#include "nntrainer/graph/tensor_store.h"

#include <map>
#include <set>

namespace nntrainer::onnx::exporting {

/// Of a tensor in the ONNX graph.
using Name = std::string;
using Names = std::vector<Name>;
using Attributes = std::vector<Attribute>;

/// Adds nodes to a graph, and gives each tensor a name of its own.
class GraphWriter {
public:
  /// `wanted`, with a number if that is taken.
  Name reserve(const std::string &wanted);

  Name op(std::string_view type, Names inputs, Attributes attributes = {});
  Names op_with_outputs(size_t outputs, std::string_view type, Names inputs,
                        Attributes attributes = {});

  Name scalar(float value);
  Name floats(std::vector<float> values, Integers dims);
  Name integers(Integers values);
  /// Of the same name and values there is only one. `values` is contiguous.
  Name initializer(const std::string &name, const HeldTensor &values, Integers dims);

  /// The first axis takes what the others leave.
  Name reshape(const Name &x, Integers dims_after_first);
  Name transpose(const Name &x, Integers order);
  Name slice(const Name &x, int64_t axis, int64_t first, int64_t end);
  Name cast(const Name &x, ElementType type);

  /// Wherever a node reads or writes the tensors.
  void rename(const std::map<Name, Name> &new_names);

  /// Starts the names of the nodes that are added, as the layer that they belong to.
  std::string scope;
  Graph graph;

private:
  template <class T> Name constant(ElementType type, std::vector<T> values, Integers dims);

  std::set<Name> taken;
  std::map<std::string, size_t> repeats;
  std::multimap<std::string, size_t> initializers_by_name;
};

} // namespace nntrainer::onnx::exporting
