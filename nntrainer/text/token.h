#pragma once

#include <cstdint>

namespace nntrainer {

using TokenId = int32_t;

} // namespace nntrainer
