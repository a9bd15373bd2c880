#include "nntrainer/tensor/ops/activation.h"

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/walk.h"

namespace nntrainer::ops {
namespace {

size_t cost_of(Activation kind) { return kind == Activation::Relu ? 1 : 4; }

} // namespace

void activate(Cpu &cpu, Activation kind, const Tensor &x, const Tensor &y) {
  const ActivationKernels &kernels = cpu.kernels().activation;
  if (kind == Activation::None)
    return copy(cpu, x, y);
  if (kind == Activation::Softmax)
    return walk::rows(cpu, {y, x}, cost_of(kind), [&](const walk::RowPointers &row) {
      kernels.softmax(row[1], row[0], y.shape().back());
    });
  walk::packed_tiles(cpu, {y, x}, {.cost = cost_of(kind)}, [&](const walk::Tile &tile) {
    for (size_t row = 0; row < tile.rows; ++row)
      kernels.forward(kind, tile.row(1, row), tile.row(0, row), tile.columns);
  });
}

bool derivative_uses_output(Activation kind) {
  using enum Activation;
  for (Activation needs_input :
       {Swish, Gelu, TanhGelu, SigmoidGelu, Mish, HardSwish, Log, Abs, Sin, Cos})
    if (kind == needs_input)
      return false;
  return true;
}

void activate_backward(Cpu &cpu, Activation kind, const Tensor &kept, const Tensor &dy,
                       const Tensor &dx) {
  const ActivationKernels &kernels = cpu.kernels().activation;
  if (kind == Activation::None)
    return copy(cpu, dy, dx);
  if (kind == Activation::Softmax)
    return walk::rows(cpu, {dx, kept, dy}, 2, [&](const walk::RowPointers &row) {
      kernels.softmax_backward(row[1], row[2], row[0], dx.shape().back());
    });
  const size_t cost = derivative_uses_output(kind) ? 1 : cost_of(kind);
  walk::packed_tiles(cpu, {dx, kept, dy}, {.cost = cost}, [&](const walk::Tile &tile) {
    for (size_t row = 0; row < tile.rows; ++row)
      kernels.backward(kind, tile.row(1, row), tile.row(2, row), tile.row(0, row), tile.columns);
  });
}

} // namespace nntrainer::ops
