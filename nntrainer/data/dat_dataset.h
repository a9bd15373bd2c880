#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// nntrainer's headerless file: for each sample, every input and then every label, as float32.
std::unique_ptr<Dataset> open_dat(const std::string &path, const SampleFormat &format,
                                  const DataOptions &options);

} // namespace nntrainer
