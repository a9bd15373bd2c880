#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// An ONNX file as a model. An override `axes.NAME=SIZE` sizes one of the file's free axes.
std::unique_ptr<Model> open_onnx(const std::string &path, std::span<const std::string> overrides,
                                 Environment environment);

/// The weights alone, for a model whose layers are named as the import names them.
TensorStore read_onnx_weights(const Model &model, const std::string &path);

/// Quantised weights are expanded to FP32.
void write_onnx(Model &model, const std::string &path);
/// Throws if ONNX cannot express some of its layers.
void check_exportable(Model &model, const std::string &path);

} // namespace nntrainer
