#pragma once

#include "nntrainer/tensor/cpu_backend/gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"

namespace nntrainer {
namespace {

/// Reads `columns` runs of `rows` floats, and writes `rows` whole vectors. Both are at most a
/// width.
template <Vector V>
[[gnu::always_inline]] inline void transpose_square(const float *from, size_t from_step,
                                                    size_t rows, size_t columns, float *to,
                                                    size_t to_step) {
  V square[V::width];
  if (rows == V::width && columns == V::width)
    unrolled<V::width>([&](size_t j) { square[j] = V::load(from + j * from_step); });
  else
    unrolled<V::width>([&](size_t j) {
      square[j] = j < columns ? V::load(from + j * from_step, Partial{rows}) : V{0.f};
    });
  GemmTraits<V>::transpose(square);
  unrolled<V::width>([&](size_t i) {
    if (i < rows)
      square[i].store(to + i * to_step);
  });
}

template <Vector V>
[[gnu::flatten]] void pack(MatrixView from, size_t rows, size_t columns, float *to,
                           size_t to_step) {
  if (from.column_step == 1) {
    for (size_t i = 0; i < rows; ++i)
      for_each_vector<V>(columns, [&](size_t j, auto lanes) {
        V::load(from.data + i * from.row_step + j, lanes).store(to + i * to_step + j);
      });
    return;
  }
  for (size_t j = 0; j < columns; j += V::width)
    for (size_t i = 0; i < rows; i += V::width)
      transpose_square<V>(from.data + j * from.column_step + i, from.column_step,
                          smaller(rows - i, V::width), smaller(columns - j, V::width),
                          to + i * to_step + j, to_step);
}

} // namespace
} // namespace nntrainer
