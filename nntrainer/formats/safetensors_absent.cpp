#include "nntrainer/base/absent.h"
#include "nntrainer/formats/safetensors.h"

namespace nntrainer {
namespace {

[[noreturn]] void refuse(const std::string &path) {
  fail_without("safetensors", path, "safetensors", "use .gguf");
}

} // namespace

SafetensorsFile::SafetensorsFile(const std::string &path) { refuse(path); }

std::vector<SafetensorsEntry> list_safetensors(const std::string &path) { refuse(path); }

void expect_safetensors(const std::string &path) { refuse(path); }

void write_safetensors(const std::string &path, std::span<const NamedTensor>) { refuse(path); }

} // namespace nntrainer
