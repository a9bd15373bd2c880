#pragma once

#include "test/support/layer_harness.h"

namespace nntrainer::test {

/// A variable of this type adds, for each case, the tests that every layer must pass: a gradient
/// check with random gradients on every back end, a short batch, and a save-and-load round trip.
/// Another test fails for a registered layer type that has no case.
struct CheckedLayers {
  CheckedLayers(std::initializer_list<LayerCase> cases);
};

} // namespace nntrainer::test
