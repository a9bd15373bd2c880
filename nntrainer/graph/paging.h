#pragma once

#include "nntrainer/graph/plan.h"
#include "nntrainer/graph/tensor_store.h"

namespace nntrainer {

/// Gives back the memory that reading a streamed weight took. It leaves any other alone.
void release(const HeldTensor &weight);

/// Keeps a streamed weight resident only while a task uses it, and has the next task's fetched
/// from storage meanwhile.
class WeightPager {
public:
  WeightPager(const Graph &graph, const Plan &plan, const TensorStore &weights);

  void before(size_t task) const;
  void after(size_t task) const;

private:
  struct Turn {
    TensorStore used, upcoming;
  };
  /// For each task; empty if nothing is streamed.
  std::vector<Turn> turns;
};

} // namespace nntrainer
