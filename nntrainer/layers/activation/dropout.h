#pragma once

namespace nntrainer {

/// As in nntrainer, a `dropout_rate` of up to 0.001 is off.
constexpr float effective_dropout_rate(float rate) { return rate > 0.001f ? rate : 0; }

} // namespace nntrainer
