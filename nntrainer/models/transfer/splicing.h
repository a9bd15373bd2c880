#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// Whether a section stands for an `.onnx` or a `.gguf` file.
bool has_trained_backbone(const Description &description);

/// The model in which each such section has given way to that file's layers, with their weights.
/// Overrides may name the section, or the layers as `section/layer`.
std::unique_ptr<Model> with_trained_backbones(Description description,
                                              std::span<const std::string> overrides,
                                              Environment environment);

} // namespace nntrainer
