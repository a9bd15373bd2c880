#pragma once

#include "nntrainer/graph/plan.h"
#include "test/support/models.h"

#include <map>

namespace nntrainer::test {

struct Gradients {
  double loss = 0;
  std::map<std::string, Values> by_weight;
  /// All weights afterwards, as layers change their moving averages.
  Values weights;
};

/// One forward and backward pass over the first `samples` of a seeded batch, with seeded weights
/// that `change` may alter first.
Gradients gradients_of(const Graph &graph, Cpu &cpu, PlanOptions options, size_t samples,
                       const std::function<void(const TensorStore &)> &change = nullptr);

/// ‖to - from‖ / ‖from‖, over all weights.
double relative_distance(const Gradients &from, const Gradients &to);

} // namespace nntrainer::test
