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

void activate_sum(Cpu &cpu, Activation kind, const Tensor &a, const Tensor &b, const Tensor &y) {
  if (kind == Activation::None)
    return add(cpu, a, b, y);
  const Kernels &kernels = cpu.kernels();
  walk::packed_tiles(cpu, {y, a, b}, {.cost = cost_of(kind)}, [&](const walk::Tile &tile) {
    kernels.elementwise.binary(BinaryOp::Add, tile.blocks[1], tile.blocks[2], tile.blocks[0],
                               tile.rows, tile.columns);
    for (size_t row = 0; row < tile.rows; ++row)
      kernels.activation.forward(kind, tile.row(0, row), tile.row(0, row), tile.columns);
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

void gated(Cpu &cpu, Activation kind, const Tensor &gate, const Tensor &value, const Tensor &y) {
  const Kernels &kernels = cpu.kernels();
  walk::packed_tiles(cpu, {y, gate, value}, {.cost = cost_of(kind)}, [&](const walk::Tile &tile) {
    alignas(64) float opened[walk::tile_elements];
    for (size_t row = 0; row < tile.rows; ++row)
      kernels.activation.forward(kind, tile.row(1, row), opened + row * tile.columns, tile.columns);
    kernels.elementwise.binary(BinaryOp::Multiply, {opened, tile.columns, 1}, tile.blocks[2],
                               tile.blocks[0], tile.rows, tile.columns);
  });
}

void gated_backward(Cpu &cpu, Activation kind, const Tensor &gate, const Tensor &value,
                    const Tensor &dy, const Tensor &d_gate) {
  const Kernels &kernels = cpu.kernels();
  const bool uses_output = derivative_uses_output(kind);
  walk::packed_tiles(
      cpu, {d_gate, gate, value, dy}, {.cost = cost_of(kind)}, [&](const walk::Tile &tile) {
        alignas(64) float opened[walk::tile_elements], d_opened[walk::tile_elements];
        kernels.elementwise.binary(BinaryOp::Multiply, tile.blocks[2], tile.blocks[3],
                                   {d_opened, tile.columns, 1}, tile.rows, tile.columns);
        for (size_t row = 0; row < tile.rows; ++row) {
          if (uses_output)
            kernels.activation.forward(kind, tile.row(1, row), opened, tile.columns);
          kernels.activation.backward(kind, uses_output ? opened : tile.row(1, row),
                                      d_opened + row * tile.columns, tile.row(0, row),
                                      tile.columns);
        }
      });
}

} // namespace nntrainer::ops
