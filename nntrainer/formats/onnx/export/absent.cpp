// Takes the place of this folder in a build without ONNX.

#include "nntrainer/base/absent.h"
#include "nntrainer/formats/onnx/export.h"

namespace nntrainer::onnx {
namespace {

[[noreturn]] void refuse() {
  fail_without("onnx", {}, "ONNX", "save a .gguf, and have another build convert that");
}

} // namespace

File export_model(const Description &, const GraphOptions &, const TensorStore &, Cpu &) {
  refuse();
}

void check_file_size(const std::string &, size_t) { refuse(); }

void write_file(const std::string &, const File &) { refuse(); }

} // namespace nntrainer::onnx
