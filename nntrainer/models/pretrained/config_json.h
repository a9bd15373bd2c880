#pragma once

#include "nntrainer/models/pretrained/hyperparameters.h"
#include "nntrainer/models/pretrained/json_object.h"

namespace nntrainer {

/// Reads a Hugging Face config.json as transformers does. Refuses what we cannot compute.
Hyperparameters hyperparameters_of(const JsonObject &config, const std::string &path,
                                   const Warn &warn);

} // namespace nntrainer
