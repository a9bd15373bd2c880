#pragma once

#include "nntrainer/models/language/decoder.h"

namespace nntrainer {

/// The median seconds that `count` random tokens take after `depth` others: as one prompt, or else
/// one by one. It repeats for about `seconds`.
double time_tokens(Decoder &decoder, size_t depth, size_t count, bool as_prompt, double seconds);

} // namespace nntrainer
