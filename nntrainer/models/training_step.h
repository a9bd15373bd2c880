#pragma once

#include "nntrainer/graph/updater.h"
#include "nntrainer/models/batch_slicer.h"
#include "nntrainer/models/budget.h"

namespace nntrainer {

/// Trains on one batch after another. All that this needs is allocated when it is made.
class TrainingStep {
public:
  /// The weights that train become FP32, and optimizer state that `state` lacks starts at zero.
  TrainingStep(Model &model, TensorStore &weights, TrainingState &state)
      : TrainingStep{model, weights, state, state.progress} {}
  /// For a part of a model, which counts its steps as those of the whole.
  TrainingStep(Model &model, TensorStore &weights, TrainingState &state, Progress &progress);

  /// Runs forward and backward, scores the batch, and updates the weights if it `ends_step`.
  /// A loss that is not finite throws before any weight is updated.
  void run(const Batch &batch, bool ends_step);

private:
  void run_piece(const Batch &batch, bool ends_step);

  Model &model;
  const Budget budget;
  BatchSlicer slicer;
  const TensorStore &weights;
  Progress &progress;
  std::vector<TensorStore> optimizer_state;
  Executor executor;
  std::optional<Updater> updater;
  Scorer scorer;
  std::optional<size_t> clipping_item;
};

/// Throws the error of a run that has diverged.
[[noreturn]] void fail_diverged(const Model &model, const Progress &progress,
                                std::string_view what);

} // namespace nntrainer
