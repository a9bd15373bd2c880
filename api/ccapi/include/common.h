#pragma once

#include "nntrainer-api-common.h"

#include <string>
#include <vector>

// nntrainer's C++ API; see docs/nntrainer-apis.md. Bad input is a std::invalid_argument, and other
// failures are a std::runtime_error. Nothing here prints.
namespace ml::train {

/// Each is `key=value`, or several of those joined by `|`.
using PropertyList = std::vector<std::string>;

enum class ExecutionMode { TRAIN, INFERENCE, VALIDATE };

enum class ExportMethods {
  METHOD_STRINGVECTOR,
  METHOD_TFLITE,
  METHOD_FLATBUFFER,
  METHOD_UNDEFINED = 999,
};

enum LayerComputeEngine { CPU, GPU, QNN };

/// The version of nntrainer whose API this is. `nntr::version()` gives the library's own.
std::string getVersion();

} // namespace ml::train
