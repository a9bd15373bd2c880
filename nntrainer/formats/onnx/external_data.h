#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/formats/onnx/file.h"

#include <map>

namespace nntrainer::onnx {

/// The files beside a model that hold its tensors. Each is mapped once.
class ExternalData {
public:
  /// `location`, and perhaps `offset` and `length`.
  using Place = std::map<std::string, std::string>;

  explicit ExternalData(std::string model_path) : model_path{std::move(model_path)} {}

  /// Points `array` at its data, which should be of `bytes`.
  void attach(Array &array, const Place &place, size_t bytes);

private:
  std::string path_of(const std::string &location) const;

  std::string model_path;
  std::map<std::string, std::shared_ptr<const MappedFile>> files;
};

} // namespace nntrainer::onnx
