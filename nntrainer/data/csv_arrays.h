#pragma once

#include "nntrainer/data/array.h"
#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// A CSV file with the columns of every input and label.
Arrays open_csv(const std::string &path, const SampleFormat &format, const DataOptions &options);

/// Adds to `arrays` a CSV file that holds only their next input or label.
void add_csv(Arrays &arrays, const std::string &path, const SampleFormat &format,
             const DataOptions &options);

} // namespace nntrainer
