#pragma once

#include "test/support/layer_harness.h"

namespace nntrainer::test {

/// Seeded inputs and labels for a case, and random values for the weights that train.
struct RandomArguments {
  RandomArguments(const LayerCase &layer, LayerHarness &harness, size_t batch);

  std::vector<Values> inputs;
  Values label;
};

/// Compares backward with finite differences of forward, for random incoming gradients.
void check_gradients(const LayerCase &layer, const Kernels *kernels, size_t batch);

} // namespace nntrainer::test
