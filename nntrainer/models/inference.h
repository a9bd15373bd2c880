#pragma once

#include "nntrainer/models/budget.h"

namespace nntrainer {

/// Scores the model on labelled data. It gives nothing if `should_stop` ends the pass early.
std::optional<Score> evaluate(Model &model, const Dataset &data, Confusion *confusion = nullptr,
                              const std::function<bool()> &should_stop = nullptr);

using OutputSink = FunctionRef<void(size_t first_sample, std::span<const Tensor> outputs)>;

/// Keeps the plan and the arena from one call to the next. The weights must not change meanwhile.
class Predictor {
public:
  explicit Predictor(Model &model);

  /// Calls `on_batch` with the contiguous outputs of each batch, in the data's order.
  void run(const Dataset &data, OutputSink on_batch);

private:
  Model &model;
  const Budget budget;
  Executor executor;
};

inline void predict(Model &model, const Dataset &data, OutputSink on_batch) {
  Predictor{model}.run(data, on_batch);
}

/// Writes all predictions as one array. `between_batches` may throw to abandon it.
void predict_to_npy(Model &model, const Dataset &data, const std::string &path,
                    const std::function<void()> &between_batches = nullptr);

} // namespace nntrainer
