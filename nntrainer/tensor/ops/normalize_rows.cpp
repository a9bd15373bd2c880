#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/normalize.h"
#include "nntrainer/tensor/ops/reduce.h"
#include "nntrainer/tensor/ops/walk.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

constexpr size_t row_task_elements = walk::task_elements / 4;

/// Each part of the rows sums its own gradients of gamma and beta.
size_t most_parts(const Shape &matrix) {
  return std::clamp<size_t>(std::min(matrix[0] / 8, matrix.elements() / row_task_elements), 1, 16);
}

} // namespace

void normalize_rows(Cpu &cpu, const RowNorm &norm, const Tensor &x, const Tensor &y) {
  const size_t width = x.size(1);
  cpu.parallel_ranges(x.size(0), row_task_elements / width, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row)
      cpu.kernels().normalization.row(norm, &x(row, 0), &y(row, 0), width);
  });
}

Shape row_norm_scratch(const Shape &matrix) { return {2, most_parts(matrix), matrix[1]}; }

void normalize_rows_backward(Cpu &cpu, const RowNorm &norm, const Tensor &x, const Tensor &dy,
                             const NormGradients &gradients, const Tensor &scratch) {
  const size_t rows = x.size(0), width = x.size(1);
  const size_t grain = divide_up(rows, most_parts(x.shape())), parts = divide_up(rows, grain);
  const Tensor sums =
      gradients.gamma || gradients.beta ? scratch.memory_as({2, parts, width}) : Tensor{};

  cpu.parallel_ranges(rows, grain, [&](size_t begin, size_t end) {
    const auto cleared_sums = [&](const Tensor &gradient, size_t which) -> float * {
      return gradient ? std::fill_n(&sums(which, begin / grain, 0), width, 0.f) - width : nullptr;
    };
    float *d_gamma = cleared_sums(gradients.gamma, 0), *d_beta = cleared_sums(gradients.beta, 1);
    for (size_t row = begin; row < end; ++row)
      cpu.kernels().normalization.row_backward(norm, &x(row, 0), &dy(row, 0),
                                               gradients.x ? &gradients.x(row, 0) : nullptr,
                                               d_gamma, d_beta, width);
  });

  if (gradients.gamma)
    sum(cpu, sums.at(0, 0), gradients.gamma.reshaped({width}));
  if (gradients.beta)
    sum(cpu, sums.at(0, 1), gradients.beta.reshaped({width}));
}

} // namespace nntrainer::ops
