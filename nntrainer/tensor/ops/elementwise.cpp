#include "nntrainer/tensor/ops/elementwise.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/walk.h"

namespace nntrainer::ops {
namespace {

constexpr size_t power_cost = 8;

void binary(Cpu &cpu, BinaryOp op, const Tensor &a, const Tensor &b, const Tensor &y) {
  const walk::Options options{.reads_result = op == BinaryOp::MultiplyAdd, .takes_scalars = true};
  walk::packed_tiles(cpu, {y, a, b}, options, [&](const walk::Tile &tile) {
    cpu.kernels().elementwise.binary(op, tile.blocks[1], tile.blocks[2], tile.blocks[0], tile.rows,
                                     tile.columns);
  });
}

Tensor scalar(float &value) { return {&value, Shape{}}; }

} // namespace

void fill(Cpu &cpu, float value, const Tensor &y) { copy(cpu, scalar(value), y); }

void copy(Cpu &cpu, const Tensor &x, const Tensor &y, Write write) {
  if (write == Write::Add)
    return add(cpu, y, x, y);
  if (x.is_same_view(y))
    return;
  walk::tiles(cpu, {y, x}, {}, [&](const walk::Tile &tile) {
    walk::copy_block(cpu, tile.blocks[1], tile.blocks[0], tile.rows, tile.columns);
  });
}

void scale(Cpu &cpu, const Tensor &x, float factor, const Tensor &y, Write write) {
  if (factor == 1)
    return copy(cpu, x, y, write);
  multiply(cpu, x, scalar(factor), y, write);
}

void add(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y) {
  binary(cpu, BinaryOp::Add, a, b, y);
}

void subtract(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y) {
  binary(cpu, BinaryOp::Subtract, a, b, y);
}

void multiply(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y, Write write) {
  binary(cpu, write == Write::Add ? BinaryOp::MultiplyAdd : BinaryOp::Multiply, a, b, y);
}

void divide(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &y) {
  binary(cpu, BinaryOp::Divide, a, b, y);
}

void clamp(Cpu &cpu, const Tensor &x, float low, float high, const Tensor &y) {
  if (!(low <= high))
    fail("clamp: no number lies in the range from {} to {}", low, high);
  walk::packed_tiles(cpu, {y, x}, {}, [&](const walk::Tile &tile) {
    for (size_t row = 0; row < tile.rows; ++row)
      cpu.kernels().elementwise.clamp(tile.row(1, row), low, high, tile.row(0, row), tile.columns);
  });
}

void power(Cpu &cpu, const Tensor &x, float exponent, const Tensor &y) {
  walk::packed_tiles(cpu, {y, x}, {.cost = power_cost}, [&](const walk::Tile &tile) {
    for (size_t row = 0; row < tile.rows; ++row)
      cpu.kernels().elementwise.power(tile.row(1, row), exponent, tile.row(0, row), tile.columns);
  });
}

void power_backward(Cpu &cpu, const Tensor &x, float exponent, const Tensor &dy, const Tensor &dx) {
  if (exponent == 0)
    return fill(cpu, 0, dx);
  const ElementwiseKernels &kernels = cpu.kernels().elementwise;
  walk::packed_tiles(cpu, {dx, x, dy}, {.cost = power_cost}, [&](const walk::Tile &tile) {
    alignas(64) float buffer[walk::tile_elements];
    const StridedBlock slope{buffer, tile.columns, 1};
    for (size_t row = 0; row < tile.rows; ++row)
      kernels.power(tile.row(1, row), exponent - 1, buffer + row * tile.columns, tile.columns);
    kernels.binary(BinaryOp::Multiply, slope, {&exponent, 0, 0}, slope, tile.rows, tile.columns);
    kernels.binary(BinaryOp::Multiply, slope, tile.blocks[2], tile.blocks[0], tile.rows,
                   tile.columns);
  });
}

void dropout(Cpu &cpu, const Tensor &x, float rate, uint64_t seed, const Tensor &y) {
  const uint64_t key = Random{seed}.bits();
  walk::packed_tiles(cpu, {y, x}, {.cost = 2, .numbered = true}, [&](const walk::Tile &tile) {
    const StridedBlock &numbers = tile.blocks.back();
    for (size_t row = 0; row < tile.rows; ++row) {
      const DropoutMask mask{rate, key, static_cast<uint32_t>(tile.number + row * numbers.row_step),
                             static_cast<uint32_t>(numbers.column_step)};
      cpu.kernels().elementwise.dropout(tile.row(1, row), mask, tile.row(0, row), tile.columns);
    }
  });
}

} // namespace nntrainer::ops
