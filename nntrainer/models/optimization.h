#pragma once

#include "nntrainer/graph/description.h"
#include "nntrainer/optimizers/optimizer.h"
#include "nntrainer/optimizers/schedule.h"

namespace nntrainer {

/// The keys of the optimizer that older files have in [Model].
constexpr auto legacy_optimizer_keys =
    choices("learning_rate", "decay_rate", "decay_steps", "beta1", "beta2", "epsilon");

struct Optimization {
  std::string_view type;
  std::unique_ptr<Optimizer> optimizer;
  Schedule schedule;
};

/// From [Optimizer] and [LearningRateScheduler], or the legacy keys of [Model]; nothing if the
/// description has no optimizer. Each setting that another overrides gets a warning.
std::optional<Optimization> read_optimization(const Description &description, const Warn &warn);

} // namespace nntrainer
