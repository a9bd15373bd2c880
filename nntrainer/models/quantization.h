#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

struct WeightChange {
  size_t bytes_before;
  /// ‖new - old‖ / ‖old‖.
  double relative_error;
};

struct Retyped {
  std::unique_ptr<Model> model;
  /// For each weight.
  std::vector<WeightChange> changes;
};

/// The same model with its matrices, filters and tables in `type`, and without the state of its
/// training. A layer with `weight_dtype = fp32` stays as it is, so that it can go on learning.
Retyped with_weight_type(Model &model, DataType type);

} // namespace nntrainer
