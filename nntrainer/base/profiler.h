#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace nntrainer {

/// Times named pieces of work: totals for all of a run, and a timeline of its beginning.
class Profiler {
public:
  using Clock = std::chrono::steady_clock;

  /// Bounds the timeline's memory, and keeps its file small enough for a browser.
  static constexpr size_t most_events = 100'000;

  struct Item {
    std::string name;
    std::string phase;
    size_t calls = 0;
    double seconds = 0;
  };
  struct Event {
    size_t item;
    double start; ///< seconds since the profiler was made
    double seconds;
  };

  Profiler() { timeline.reserve(most_events); }

  /// The id to record under, the same for the same pair. Recording then allocates nothing.
  size_t item(const std::string &name, const std::string &phase);
  void record(size_t item, Clock::time_point start, Clock::time_point end);

  const std::vector<Item> &items() const { return totals; }
  const std::vector<Event> &events() const { return timeline; }

private:
  Clock::time_point origin = Clock::now();
  std::map<std::pair<std::string, std::string>, size_t> ids;
  std::vector<Item> totals;
  std::vector<Event> timeline;
};

inline double seconds_between(Profiler::Clock::time_point start, Profiler::Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

} // namespace nntrainer
