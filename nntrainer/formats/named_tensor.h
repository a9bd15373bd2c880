#pragma once

#include "nntrainer/tensor/tensor.h"

#include <string>

namespace nntrainer {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

} // namespace nntrainer
