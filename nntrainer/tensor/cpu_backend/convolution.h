#pragma once

#include <cstddef>

namespace nntrainer {

struct ConvolutionKernels {};

} // namespace nntrainer
