#include "nntrainer/tensor/ops/pooling.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

namespace nntrainer::ops {
namespace {

/// Shares the rows of `result` among threads, in tasks that each cover some 64 KB of the input.
void for_rows_of(Cpu &cpu, const PoolingGeometry &g, const Tensor &result,
                 FunctionRef<void(size_t, size_t)> task) {
  constexpr size_t floats_per_task = 16384;
  const size_t sample_floats = g.rows.in * g.columns.in * g.channels;
  cpu.parallel_ranges(result.size(0) * result.size(2),
                      1 + floats_per_task * result.size(2) / sample_floats, task);
}

/// Calls `action(kernels, pointer)` for the type of the positions.
void with_positions(const Cpu &cpu, const Tensor &positions, const auto &action) {
  if (positions.type() == DataType::FP32)
    action(cpu.kernels().pooling.max_large, positions.data());
  else
    action(cpu.kernels().pooling.max_small, positions.data<uint8_t>());
}

} // namespace

DataType max_pool_position_type(const PoolingGeometry &g) {
  const size_t cells = g.rows.window * g.columns.window;
  if (cells > size_t{1} << 24)
    fail("a window of {}×{} is too large: max pooling takes at most 2^24 cells", g.rows.window,
         g.columns.window);
  return cells <= 256 ? DataType::U8 : DataType::FP32;
}

void max_pool(Cpu &cpu, const PoolingGeometry &g, const Tensor &x, const Tensor &y,
              const Tensor &positions) {
  for_rows_of(cpu, g, y, [&](size_t first, size_t last) {
    max_pool_rows(cpu, g, x, {}, y, positions, first, last);
  });
}

void max_pool_rows(const Cpu &cpu, const PoolingGeometry &g, const Tensor &x, const Tensor &signs,
                   const Tensor &y, const Tensor &positions, size_t first, size_t last) {
  with_positions(cpu, positions, [&](const auto &kernels, auto *noted) {
    kernels.forward(g, x.data(), signs.data(), y.data(), noted, first, last);
  });
}

void max_pool_backward(Cpu &cpu, const PoolingGeometry &g, const Tensor &positions,
                       const Tensor &dy, const Tensor &dx) {
  for_rows_of(cpu, g, dx, [&](size_t first, size_t last) {
    max_pool_backward_rows(cpu, g, positions, dy, dx, first, last);
  });
}

void max_pool_backward_rows(const Cpu &cpu, const PoolingGeometry &g, const Tensor &positions,
                            const Tensor &dy, const Tensor &dx, size_t first, size_t last) {
  with_positions(cpu, positions, [&](const auto &kernels, const auto *noted) {
    kernels.backward(g, noted, dy.data(), dx.data(), first, last);
  });
}

void global_max_pool_backward(Cpu &cpu, const Tensor &x, const Tensor &y, const Tensor &dy,
                              const Tensor &dx) {
  cpu.parallel_for(x.size(0), [&](size_t b) {
    cpu.kernels().pooling.global_max_backward(&x(b), &y(b), &dy(b), &dx(b), x.size(2) * x.size(3),
                                              x.size(1));
  });
}

void average_pool(Cpu &cpu, const PoolingGeometry &g, const Tensor &x, const Tensor &y) {
  for_rows_of(cpu, g, y, [&](size_t first, size_t last) {
    cpu.kernels().pooling.average(g, x.data(), y.data(), first, last);
  });
}

void average_pool_backward(Cpu &cpu, const PoolingGeometry &g, const Tensor &dy, const Tensor &dx) {
  for_rows_of(cpu, g, dx, [&](size_t first, size_t last) {
    cpu.kernels().pooling.average_backward(g, dy.data(), dx.data(), first, last);
  });
}

} // namespace nntrainer::ops
