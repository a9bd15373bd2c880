#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// The model in which each section that names an `.onnx` or a `.gguf` file, if there is one, has
/// given way to that file's layers, with their weights. Overrides may name such a section, or its
/// layers as `section/layer`.
std::unique_ptr<Model> with_trained_backbones(Description description,
                                              std::span<const std::string> overrides,
                                              Environment environment);

} // namespace nntrainer
