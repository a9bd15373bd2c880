#pragma once

#include "nntrainer/formats/onnx/import.h"
#include "nntrainer/formats/onnx/terms/dims.h"

namespace nntrainer::onnx {

struct Input {
  std::string name;
  ElementType type;
  Integers dims;
  std::optional<size_t> batch_axis;
};

/// One way to read the shapes of a file's inputs. Files do not say which axis is the batch.
struct Reading {
  std::vector<Input> inputs;
  /// The size of that axis.
  int64_t batch = 1;
  bool has_free_batch = false;
  /// What the user should know of it.
  std::vector<std::string> assumptions;
  /// It takes a free batch to be 1, and so could not tell that the model mixes samples.
  bool is_blind = false;
};

/// The likeliest first.
std::vector<Reading> readings_of(const Graph &graph, const ImportOptions &options);

} // namespace nntrainer::onnx
