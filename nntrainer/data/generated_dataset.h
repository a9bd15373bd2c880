#pragma once

#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Writes the fields of one sample, which arrive zeroed, and returns whether the pass has more.
using SampleGenerator = std::function<bool(std::span<const std::span<float>> fields)>;

/// A stream of the samples that a function makes.
std::unique_ptr<Dataset> generated_dataset(SampleGenerator generator, const SampleFormat &format,
                                           bool with_labels);

} // namespace nntrainer
