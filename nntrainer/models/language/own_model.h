#pragma once

#include "nntrainer/models/model.h"
#include "nntrainer/models/pretrained/pretrained.h"

namespace nntrainer {

/// A model that was described in INI and predicts each next byte of a text, as a decoder takes it.
/// It throws if the model is of another kind.
Pretrained as_language_model(Model &model);

} // namespace nntrainer
