#pragma once

#include "nntrainer/tensor/cpu_backend/gemm.h"

namespace nntrainer {

constexpr size_t eigen_panel_columns = 256;

void multiply_with_eigen(const GemmBlock &block);

} // namespace nntrainer
