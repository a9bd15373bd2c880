#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// Scores the model on labelled data. It gives nothing if `should_stop` ends the pass early.
std::optional<Score> evaluate(Model &model, const Dataset &data, Confusion *confusion = nullptr,
                              const std::function<bool()> &should_stop = nullptr);

/// Calls `on_batch` with the contiguous outputs of each batch, in the data's order.
void predict(Model &model, const Dataset &data,
             FunctionRef<void(size_t first_sample, std::span<const Tensor> outputs)> on_batch);

/// Writes all predictions as one array.
void predict_to_npy(Model &model, const Dataset &data, const std::string &path);

} // namespace nntrainer
