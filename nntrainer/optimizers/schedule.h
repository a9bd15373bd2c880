#pragma once

#include "nntrainer/base/section.h"

#include <functional>

namespace nntrainer {

/// The learning rate at a step, counted from 0 over the whole run.
using Schedule = std::function<double(size_t step)>;

/// From a [LearningRateScheduler] section.
Schedule read_schedule(const Section &section);

/// rate * decay_rate ^ (step / decay_steps).
Schedule exponential_schedule(double rate, double decay_rate, size_t decay_steps);

} // namespace nntrainer
