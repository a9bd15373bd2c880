#pragma once

#include "nntrainer/graph/graph.h"

#include <set>

namespace nntrainer {

/// What a graph's weights take while some stay in their file: those in memory, the largest mapped
/// layer, and the bands.
class WeightMemory {
public:
  WeightMemory(const Graph &graph, const Cpu &cpu, bool training,
               const std::vector<bool> &streamed);

  size_t bytes() const;
  const std::vector<bool> &streamed() const { return is_streamed; }

  /// Brings streamed weights into memory, as far as all then takes no more than `most_bytes`.
  void keep_what_fits(size_t most_bytes);

private:
  void set_streamed(size_t index, bool streams);

  const Graph &graph;
  const size_t band_bytes;
  const bool training;
  std::vector<bool> is_streamed;
  size_t resident_bytes = 0, weights_in_bands = 0;
  /// For each node; and those above 0, in order.
  std::vector<size_t> mapped_bytes;
  std::multiset<size_t> sorted_mapped_bytes;
};

/// What a pass reads of a weight; of a table that is only a few rows.
size_t bytes_read(const Weight &weight);

} // namespace nntrainer
