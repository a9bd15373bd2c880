#pragma once

#include "nntrainer/base/property.h"

namespace nntrainer {

/// nntrainer's files tell a layer to work in place. Here the planner decides that.
struct InPlaceHint {
  bool inplace = false;
};
constexpr Property in_place_hint{"inplace", &InPlaceHint::inplace,
                                 "No effect: memory is reused wherever that is safe"};

/// The types that may flow between layers.
enum class TensorDtype { FP32 };
constexpr auto names_of(TensorDtype) { return choices("fp32"); }

} // namespace nntrainer
