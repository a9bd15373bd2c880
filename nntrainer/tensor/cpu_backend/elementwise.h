#pragma once

#include <cstddef>

namespace nntrainer {

struct ElementwiseKernels {};

} // namespace nntrainer
