#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace nntr {

/// Where samples come from: files, or the caller's arrays or function. They are opened when a model
/// uses them, because the model says what a sample is. See docs/data.md.
struct Data {
  /// A file or folder that holds inputs and labels, or the inputs' files and then the labels'.
  std::vector<std::string> paths;
  /// The CSV column that holds the label; by default the last.
  std::string label_column;
  /// In place of `paths`: all samples of each input, and then of each label. A label may be one
  /// class number a sample. The arrays are not copied, so they must outlive the call.
  std::vector<std::span<const float>> arrays;
  /// In place of both: writes one sample, each input and then each whole label, and returns whether
  /// this pass over the data has more. The call after the last starts the next pass. It may run on
  /// another thread, up to two batches ahead, and its samples are not shuffled.
  std::function<bool(std::span<const std::span<float>> fields)> generator;

  bool empty() const { return paths.empty() && arrays.empty() && !generator; }
};

} // namespace nntr
