// Takes the place of this folder in a build without ONNX.

#include "nntrainer/formats/onnx/import.h"

namespace nntrainer::onnx {

ImportedModel import_model(const std::string &path, const ImportOptions &) {
  fail("{}: this build has no ONNX; build with -Donnx=enabled, or have another build convert the "
       "model to .gguf",
       path);
}

} // namespace nntrainer::onnx
