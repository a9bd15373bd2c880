#pragma once

#include "nntrainer/formats/onnx/terms/network.h"

// Layers take the names of PyTorch's modules, as far as a file tells them.
namespace nntrainer::onnx {

/// Names the layers that one node has added.
void name_drafts(std::span<Draft> drafts, const Node &node);

/// Hands out names that are valid for layers, each once.
class LayerNamer {
public:
  std::string unique(std::string_view wish);

private:
  std::map<std::string, size_t> uses;
};

} // namespace nntrainer::onnx
