#pragma once

#include "nntrainer/formats/onnx/file.h"

#include <onnx.pb.h>

#include <map>

namespace nntrainer::onnx {

/// What PyTorch's dynamo exporter writes down of a model's parameters, in a file's metadata.
class DynamoNotes {
public:
  explicit DynamoNotes(const ::onnx::GraphProto &graph);

  /// With its `source` and `made_of`.
  Array annotated(Array initializer) const;
  std::optional<std::vector<std::string>> parameters_of(const ::onnx::NodeProto &node) const;
  /// Gives norms without parameters ones and zeros of their own, where the exporter has merged
  /// those with the parameters of an untrained norm.
  void separate_plain_norms(Graph &graph, const ::onnx::GraphProto &stored) const;

private:
  Source source_of(const std::string &name) const;

  bool exist;
  std::map<std::string, Source> sources;
  std::map<std::string, std::vector<std::string>> folded_from;
};

} // namespace nntrainer::onnx
