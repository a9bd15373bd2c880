#pragma once

#include "nntrainer/graph/tensor_store.h"

#include <map>

namespace nntrainer::onnx {

struct ImportOptions {
  /// Ends the model at this tensor or layer, and leaves out all that it does not need. "" keeps the
  /// file's outputs.
  std::string cut;
  /// The sizes of free axes, by their names in the file, in lower case.
  std::map<std::string, size_t> axes;
  /// The shape of one sample of each input, in the file's order, as far as it is known. It sizes
  /// the free axes that `axes` does not.
  std::vector<Shape> samples;
  /// Hears of what has been assumed, such as the size of a free axis. It may be empty.
  Warn warn;
};

struct ImportedModel {
  /// It has layers and the order of the inputs, but no loss and no optimizer. Each input is a layer
  /// of the type `input`, and every other layer has `input_layers`.
  Description description;
  /// As `<layer>.<weight>`, in FP32.
  std::vector<std::pair<std::string, HeldTensor>> weights;
};

/// Translates an ONNX model into layers. See docs/onnx.md.
ImportedModel import_model(const std::string &path, const ImportOptions &options = {});

} // namespace nntrainer::onnx
