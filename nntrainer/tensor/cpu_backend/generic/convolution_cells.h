#pragma once

#include "nntrainer/tensor/cpu_backend/convolution.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"

namespace nntrainer {
namespace {

template <class T> T *cell(const Cells<T> &cells, size_t i, size_t j) {
  return cells.data + (cells.origin + static_cast<ptrdiff_t>(i) * cells.row_step +
                       static_cast<ptrdiff_t>(j) * cells.column_step);
}

} // namespace
} // namespace nntrainer
