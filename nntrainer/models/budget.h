#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// How a run keeps within Environment::memory_limit. See docs/memory.md.
struct Budget {
  /// The model's graph, or one for a piece of its batch.
  std::shared_ptr<const Graph> graph;
  PlanOptions options;
  /// For each weight, whether it stays in its file.
  std::vector<bool> streamed;

  /// `weights`, with those loaded that could stay in their file and need not.
  TensorStore load(Cpu &cpu, TensorStore weights) const;
};

/// The fastest that meets the limit. If none does, it throws, and names the least limit.
Budget budget_for(const Model &model, bool training);

/// All that a run allocates.
struct Footprint {
  size_t weights = 0;
  size_t optimizer = 0; ///< its state, and sums of gradients
  size_t arena = 0;
  size_t buffers = 0; ///< workspaces and batches

  size_t samples_at_once = 0;
  size_t repeated_layers = 0;
  size_t streamed_bytes = 0;

  size_t bytes() const { return weights + optimizer + arena + buffers; }
};

/// That of `budget_for`, or the smallest if the limit cannot be met.
Footprint footprint_of(const Model &model, bool training);

} // namespace nntrainer
