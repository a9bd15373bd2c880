#include "nntrainer/base/profiler.h"

namespace nntrainer {

size_t Profiler::add_item(std::string name, std::string phase) {
  totals.push_back({std::move(name), std::move(phase)});
  return totals.size() - 1;
}

void Profiler::record(size_t item, Clock::time_point start, Clock::time_point end) {
  const double seconds = seconds_between(start, end);
  ++totals[item].calls;
  totals[item].seconds += seconds;
  if (timeline.size() < most_events)
    timeline.push_back({item, seconds_between(origin, start), seconds});
}

} // namespace nntrainer
