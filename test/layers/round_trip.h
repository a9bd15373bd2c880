#pragma once

#include "test/support/layer_harness.h"

namespace nntrainer::test {

/// Puts the layer in a model, and checks that the engine gives what the layer alone gives, also
/// after saving and loading it in each format.
void check_round_trip(const LayerCase &layer);

} // namespace nntrainer::test
