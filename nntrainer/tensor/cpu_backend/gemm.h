#pragma once

#include <cstddef>

namespace nntrainer {

struct GemmKernels {};

} // namespace nntrainer
