#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// A view of the caller's numbers, which must outlive it: each input's array and then each
/// label's, with the samples one after another. A label may be given as class numbers.
std::unique_ptr<Dataset> memory_dataset(std::span<const std::span<const float>> arrays,
                                        const SampleFormat &format, const DataOptions &options);

} // namespace nntrainer
