#include "nntrainer/models/snapshot.h"

#include "nntrainer/base/file.h"

namespace nntrainer {

std::optional<FileFormat> format_named_by(const std::string &path) {
  const std::string extension = extension_of(path);
  if (extension == ".gguf")
    return FileFormat::Gguf;
  if (extension == ".safetensors")
    return FileFormat::Safetensors;
  if (extension == ".bin")
    return FileFormat::Bin;
  if (extension == ".onnx")
    return FileFormat::Onnx;
  return std::nullopt;
}

FileFormat format_of(const std::string &path) {
  if (const auto format = format_named_by(path))
    return *format;
  fail("{}: the name of a file of weights must end in .gguf, .safetensors, .bin or .onnx", path);
}

} // namespace nntrainer
