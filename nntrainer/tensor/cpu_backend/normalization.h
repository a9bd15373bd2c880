#pragma once

#include <cstddef>

namespace nntrainer {

struct NormalizationKernels {};

} // namespace nntrainer
