#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"
#include "nntrainer/tensor/tensor.h"

// Images are b:c:h:w, dense and channels-last, with the sizes that the geometry gives.
namespace nntrainer::ops {

/// The smallest type that holds a position in the window. It throws if there is none.
DataType max_pool_position_type(const PoolingGeometry &geometry);

/// `positions` is empty, or has room for one of `max_pool_position_type` for each output.
void max_pool(Cpu &cpu, const PoolingGeometry &geometry, const Tensor &x, const Tensor &y,
              const Tensor &positions = {});
void max_pool_backward(Cpu &cpu, const PoolingGeometry &geometry, const Tensor &positions,
                       const Tensor &dy, const Tensor &dx);

/// For y of b:c:1:1. Equal maxima share the gradient.
void global_max_pool_backward(Cpu &cpu, const Tensor &x, const Tensor &y, const Tensor &dy,
                              const Tensor &dx);

/// Each window's sum over the number of its real cells.
void average_pool(Cpu &cpu, const PoolingGeometry &geometry, const Tensor &x, const Tensor &y);
void average_pool_backward(Cpu &cpu, const PoolingGeometry &geometry, const Tensor &dy,
                           const Tensor &dx);

/// Only the rows [first, last) of the result, counted through all samples, on the calling thread.
/// A channel that is negative in `signs`, which may be empty, gets its minimum.
void max_pool_rows(const Cpu &cpu, const PoolingGeometry &g, const Tensor &x, const Tensor &signs,
                   const Tensor &y, const Tensor &positions, size_t first, size_t last);
void max_pool_backward_rows(const Cpu &cpu, const PoolingGeometry &g, const Tensor &positions,
                            const Tensor &dy, const Tensor &dx, size_t first, size_t last);

} // namespace nntrainer::ops
