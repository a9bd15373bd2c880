// Takes the place of this folder in a build without ONNX.

#include "nntrainer/base/absent.h"
#include "nntrainer/formats/onnx/import.h"

namespace nntrainer::onnx {

ImportedModel import_model(const std::string &path, const ImportOptions &) {
  fail_without("onnx", path, "ONNX", "have another build convert the model to .gguf");
}

} // namespace nntrainer::onnx
