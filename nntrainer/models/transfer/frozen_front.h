#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// A model cut where its values start to differ from one step to the next.
struct FrozenFront {
  /// It takes the model's inputs, and has no loss.
  Description front;
  /// It takes the front's outputs, and the model's labels.
  Description head;
  /// Of the front's outputs, for one sample.
  size_t values;
};

/// Empty unless the front would have weights.
std::optional<FrozenFront> split_frozen_front(const Model &model);

} // namespace nntrainer
