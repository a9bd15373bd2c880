#pragma once

#include "console.h"
#include "nntr/reports.h"

#include <chrono>

namespace command {

/// Shows a run's steps on stderr: a bar on a terminal, and elsewhere a line now and then.
class Progress {
public:
  void show(const nntr::StepReport &step);

private:
  using Clock = std::chrono::steady_clock;

  const bool on_terminal = terminal_width() > 0;
  /// The rate counts from the first step seen, as a resumed run does not start at zero.
  std::optional<nntr::StepReport> first;
  Clock::time_point started, shown;
};

} // namespace command
