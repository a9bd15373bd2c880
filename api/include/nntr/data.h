#pragma once

#include <span>
#include <string>
#include <vector>

namespace nntr {

/// Where samples come from: files, or arrays of the caller's. They are opened when a model uses
/// them, because the model says what a sample is. See docs/data.md.
struct Data {
  /// A file or folder that holds inputs and labels, or the inputs' files and then the labels'.
  std::vector<std::string> paths;
  /// The CSV column that holds the label; by default the last.
  std::string label_column;
  /// In place of `paths`: all samples of each input, and then of each label. A label may be one
  /// class number a sample. The arrays are not copied, so they must outlive the call.
  std::vector<std::span<const float>> arrays;

  bool empty() const { return paths.empty() && arrays.empty(); }
};

} // namespace nntr
