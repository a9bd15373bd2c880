#pragma once

#include "nntrainer/graph/description.h"

namespace nntrainer {

/// Turns a pretrained model's description into one that trains on rows of `PackedSamples`. If any
/// layer has an adapter, only those train. Settings that it lacks get the defaults of fine-tuning.
Description for_training(Description description, size_t context, float adapter_dropout);

} // namespace nntrainer
