#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

struct TrainingJob {
  /// Each defaults to the file that the description names.
  DataSource train, valid, test;
  size_t epochs;
  std::string out;
  /// Goes on from `out`, or without one from what the model has loaded.
  bool resume = false;

  /// After each batch.
  std::function<void(const Progress &, const Batch &)> on_batch;
  /// After an epoch is saved.
  std::function<void(size_t epoch, const Score &train, const std::optional<Score> &valid,
                     double seconds)>
      on_epoch;
  /// Asked between optimizer steps, and between the batches of an evaluation.
  std::function<bool()> should_stop;
  /// Called between optimizer steps about once a minute, if all weights are finite.
  std::function<void()> checkpoint;

  /// In place of `train` and `valid`.
  std::shared_ptr<const Dataset> train_set, valid_set;
};

struct TrainingResult {
  bool interrupted = false;
  bool stopped_early = false;
  size_t epochs = 0;
  std::optional<Score> test;
  std::vector<std::string> saved;
};

TrainingResult train(Model &model, const TrainingJob &job);

} // namespace nntrainer
