#include "nntrainer/base/profiler.h"

namespace nntrainer {

size_t Profiler::item(const std::string &name, const std::string &phase) {
  const auto [entry, is_new] = ids.try_emplace({name, phase}, totals.size());
  if (is_new)
    totals.push_back({name, phase});
  return entry->second;
}

void Profiler::record(size_t item, Clock::time_point start, Clock::time_point end) {
  const double seconds = seconds_between(start, end);
  ++totals[item].calls;
  totals[item].seconds += seconds;
  if (timeline.size() < most_events)
    timeline.push_back({item, seconds_between(origin, start), seconds});
}

} // namespace nntrainer
