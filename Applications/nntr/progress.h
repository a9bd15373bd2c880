#pragma once

#include "console.h"
#include "nntr/reports.h"

#include <chrono>

namespace command {

/// Shows a run's steps on stderr: a bar on a terminal, and elsewhere a line now and then.
class Progress {
public:
  void show(const nntr::StepReport &step);
  /// Counts a batch of the passes before the first step, which check the validation data and
  /// compute frozen layers' features. After that step it does nothing.
  void show_preparation();

private:
  using Clock = std::chrono::steady_clock;

  /// True as often as something should be shown.
  bool is_due(Clock::time_point now);

  const bool on_terminal = terminal_width() > 0;
  /// The rate counts from the first step seen, as a resumed run does not start at zero.
  std::optional<nntr::StepReport> first;
  size_t prepared_batches = 0;
  Clock::time_point started = Clock::now(), shown = started;
};

} // namespace command
