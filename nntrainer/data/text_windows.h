#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Whether the model takes T ids and has a class out of 256 for each, and so can learn a text.
bool predicts_bytes(const SampleFormat &format);

/// Each sample is T bytes of the file, and its label the byte after each. The last overlaps the one
/// before it, so that every byte but the first is predicted.
std::unique_ptr<Dataset> open_text_windows(const std::string &path, const SampleFormat &format,
                                           const DataOptions &options);

} // namespace nntrainer
