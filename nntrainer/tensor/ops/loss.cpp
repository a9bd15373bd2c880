#include "nntrainer/tensor/ops/loss.h"

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/walk.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// Adds up `run(first, count)` over the rows of a softmax, or over tiles for any other loss.
double sum_of_runs(Cpu &cpu, const Loss &loss, const Tensor &y,
                   FunctionRef<double(size_t, size_t)> run) {
  const size_t total = y.elements();
  const size_t length =
      loss.kind == LossKind::SoftmaxCross ? y.shape().back() : walk::tile_elements;
  const size_t grain = walk::task_elements / 4 / length;
  return walk::sum_of_parts(cpu, divide_up(total, length), grain, [&](size_t begin, size_t end) {
    double sum = 0;
    for (size_t first = begin * length; first < end * length; first += length)
      sum += run(first, std::min(length, total - first));
    return sum;
  });
}

} // namespace

double loss(Cpu &cpu, const Loss &loss, const Tensor &x, const Tensor &label, const Tensor &y) {
  return sum_of_runs(cpu, loss, y, [&](size_t at, size_t count) {
    return cpu.kernels().activation.loss(loss, x.data() + at, label.data() + at, y.data() + at,
                                         count);
  });
}

void loss_backward(Cpu &cpu, const Loss &loss, const Tensor &y, const Tensor &label, float factor,
                   const Tensor &dx) {
  sum_of_runs(cpu, loss, y, [&](size_t at, size_t count) {
    cpu.kernels().activation.loss_gradient(loss, y.data() + at, label.data() + at, factor,
                                           dx.data() + at, count);
    return 0.;
  });
}

SoftmaxTotals softmax_in_place(const Cpu &cpu, std::span<float> row) {
  return cpu.kernels().activation.softmax(row.data(), row.data(), row.size());
}

} // namespace nntrainer::ops
