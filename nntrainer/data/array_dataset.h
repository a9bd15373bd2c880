#pragma once

#include "nntrainer/data/array.h"
#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Whether labels are to be read: the caller wants them, and the model has some.
inline bool reads_labels(const SampleFormat &format, const DataOptions &options) {
  return options.needs_labels && !format.labels.empty();
}

/// Checks that `given` files or arrays (`noun`) are one for each input and label, and returns how
/// many of them, from the first on, are to be read.
size_t arrays_to_read(size_t given, std::string_view noun, const SampleFormat &format,
                      const DataOptions &options);

/// Fits each array to its field, and checks the labels at once unless there are very many.
std::unique_ptr<Dataset> array_dataset(Arrays arrays, const SampleFormat &format);

} // namespace nntrainer
