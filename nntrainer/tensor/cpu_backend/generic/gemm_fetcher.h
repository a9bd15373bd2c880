#pragma once

#include "nntrainer/tensor/cpu_backend/gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"

namespace nntrainer {
namespace {

constexpr size_t floats_per_line = 16;

inline void fetch_to_second_level(const float *line) { __builtin_prefetch(line, 0, 2); }

/// Cache lines of which a tile fetches one for each term of its sum. Fetched all at once, they
/// would fill the queue of misses and stall the multipliers.
struct Lines {
  const float *const *list = nullptr;
  size_t count = 0;
};

/// Deals out what a block looks ahead to among `turns` tiles.
class Fetcher {
public:
  Fetcher(const GemmBlock &g, size_t turns)
      : rest{g.ahead[0]}, next{g.ahead[1]}, room{smaller(g.k, most_lines)} {
    if (const size_t lines = lines_of(rest) + lines_of(next); lines > 0)
      portion = (lines + turns - 1) / turns;
  }

  Lines take_turn() {
    size_t count = 0;
    for (size_t left = portion; left > 0 && has_more(); --left) {
      const float *line = rest.data + done;
      if (count < room)
        list[count++] = line;
      else
        fetch_to_second_level(line);
      done += floats_per_line;
      if (done >= rest.length) {
        done = 0;
        rest.data += rest.step;
        --rest.runs;
      }
    }
    return {list, count};
  }

private:
  static constexpr size_t most_lines = 256;

  static size_t lines_of(const Lookahead &all) {
    return all.runs * ((all.length + floats_per_line - 1) / floats_per_line);
  }

  bool has_more() {
    if (rest.runs == 0) {
      rest = next;
      next.runs = 0;
    }
    return rest.runs > 0;
  }

  Lookahead rest, next;
  size_t room, portion = 0;
  size_t done = 0; ///< of the first run that is left
  const float *list[most_lines];
};

} // namespace
} // namespace nntrainer
