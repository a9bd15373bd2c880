#pragma once

#include "nntrainer/models/finetune/adapter.h"
#include "nntrainer/models/trainer.h"

namespace nntrainer {

struct TuningStep {
  size_t step, steps;
  /// The mean over the step's targets, before its update.
  double loss;
  size_t tokens;
  double seconds;
};

struct FinetuneJob {
  std::string train, valid;
  /// An adapter, or a whole model's GGUF file. The state of the run is kept beside it.
  std::string out;
  bool resume = false;
  /// 0: 512, or the model's if that is less.
  size_t context = 0;
  float dropout = 0;
  /// In place of the description's epochs.
  std::optional<size_t> steps;
  /// 0 for none. It covers all that has become resident since `resident_before`.
  size_t memory_limit = 0, resident_before = 0;

  std::function<void(const TuningStep &)> on_step;
  std::function<void(size_t step, const Score &)> on_validation;
  std::function<bool()> should_stop;
};

struct Finetuned {
  Pretrained base;
  Adapter adapter;
  bool interrupted = false;
  size_t steps = 0;
  /// Where the time went, if the environment asks.
  std::optional<Profiler> profile;
};

/// Trains the adapter or, if that is empty, all of a float model.
Finetuned finetune(Pretrained base, Adapter adapter, const Environment &environment,
                   const FinetuneJob &job);

} // namespace nntrainer
