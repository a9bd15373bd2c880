#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/gguf_types.h"
#include "nntrainer/models/pretrained/pretrained.h"

#include <filesystem>

namespace nntrainer {
namespace {

bool is_folder(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool starts_as_gguf(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         InputFile{path}.read_start(gguf::magic.size()) == gguf::magic;
}

} // namespace

bool is_pretrained(const std::string &path) {
  if (!starts_as_gguf(path))
    return is_folder(path);
  const GgufFile file{path};
  const auto *architecture = std::get_if<std::string>(file.find("general.architecture"));
  // Only the first part of a split file names its architecture.
  return architecture ? *architecture != "nntrainer" : file.find("split.count") != nullptr;
}

} // namespace nntrainer
