#pragma once

#include "nntrainer/base/aligned_buffer.h"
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

  /// Points `array` at its data, which should be of `bytes`. Tensors may have the very same data,
  /// but must not overlap otherwise.
  void attach(Array &array, const Place &place, size_t bytes);

private:
  /// The bytes of one tensor.
  struct Piece {
    size_t length;
    std::shared_ptr<AlignedBuffer> aligned_copy;
  };
  struct DataFile {
    /// Null if the bytes overlap another piece.
    Piece *claim(size_t offset, size_t length);

    std::shared_ptr<const MappedFile> mapping;
    /// By offset.
    std::map<size_t, Piece> pieces;
  };

  std::string path_of(const std::string &location) const;

  std::string model_path;
  /// By their real paths.
  std::map<std::string, DataFile> files;
};

} // namespace nntrainer::onnx
