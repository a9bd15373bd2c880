#pragma once

#include "nntrainer/formats/onnx/file.h"
#include "nntrainer/graph/tensor_store.h"

namespace nntrainer::onnx {

/// What a model computes in inference, for any batch size. The weights are FP32, and the result
/// shares them. One error lists all layers that cannot be exported. See docs/onnx-export.md.
File export_model(const Description &description, const GraphOptions &options,
                  const TensorStore &weights, Cpu &cpu);

/// Protobuf writes no more than 2 GiB.
void check_file_size(const std::string &path, size_t bytes);

void write_file(const std::string &path, const File &file);

} // namespace nntrainer::onnx
