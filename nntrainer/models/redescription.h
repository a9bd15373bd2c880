#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// A model of another description that has learned what `model` has. Weights and their optimizer
/// state go by name, and are shared; a new one comes from its backbone or its initializer. It
/// throws for a weight whose shape would change.
std::unique_ptr<Model> redescribed(Model &model, Description description);

} // namespace nntrainer
