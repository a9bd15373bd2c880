#pragma once

#include <cstddef>

namespace nntrainer {

struct PoolingKernels {};

} // namespace nntrainer
