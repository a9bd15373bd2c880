#pragma once

#include "nntrainer/data/batch_loader.h"
#include "nntrainer/graph/graph.h"

#include <algorithm>

namespace nntrainer {

/// Cuts batches into the pieces that a graph takes, without allocating.
class BatchSlicer {
public:
  explicit BatchSlicer(const Graph &graph)
      : most{graph.batch_size}, inputs(graph.inputs.size()), labels(graph.labels.size()) {}

  /// The samples from `first` on, as many as fit. It is valid until the next call.
  Batch piece(const Batch &batch, size_t first) {
    if (first == 0 && batch.size <= most)
      return batch;
    const size_t count = std::min(most, batch.size - first);
    const auto slice = [&](const Tensor &whole) { return whole.slice(0, first, count); };
    std::ranges::transform(batch.inputs, inputs.begin(), slice);
    std::ranges::transform(batch.labels, labels.begin(), slice);
    return {inputs, std::span{labels}.first(batch.labels.size()), count};
  }

private:
  size_t most;
  std::vector<Tensor> inputs, labels;
};

} // namespace nntrainer
