#include "nntrainer/models/language/timing.h"

#include "nntrainer/base/profiler.h"

#include <algorithm>

namespace nntrainer {

double time_tokens(Decoder &decoder, size_t depth, size_t count, bool as_prompt, double seconds) {
  if (depth > decoder.context() || count > decoder.context() - depth)
    fail("{} tokens at a depth of {} do not fit into the context of {}", count, depth,
         decoder.context());
  Random random{0};
  std::vector<TokenId> ids(depth + count);
  std::ranges::generate(ids, [&] { return random.bits() % decoder.files.vocabulary; });
  const auto context = std::span{ids}.first(depth), timed = std::span{ids}.subspan(depth);
  decoder.append(context.subspan(decoder.keep_start_of(context)), depth,
                 [](size_t, const Tensor &) {});
  decoder.append(timed.first(1)); // warms up

  std::vector<double> times;
  for (double spent = 0; times.empty() || spent < seconds; spent += times.back()) {
    decoder.rewind(depth);
    const auto start = Profiler::Clock::now();
    for (size_t first = 0, step = as_prompt ? count : 1; first < count; first += step)
      decoder.append(timed.subspan(first, step));
    times.push_back(seconds_between(start, Profiler::Clock::now()));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

} // namespace nntrainer
