#include "nntrainer/layers/broadcast.h"

#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

Shape matching_shape(const Declaration &d, std::span<const Slot> inputs,
                     std::optional<size_t> free_axis) {
  Shape common = d.shape(inputs[0]);
  for (Slot input : inputs) {
    const Shape shape = d.shape(input);
    for (size_t axis : {1, 2, 3})
      if (axis != free_axis && shape[axis] != common[axis])
        fail("inputs must match{}: {}, {}",
             free_axis ? fmt::format(" except on axis {}", *free_axis) : "", d.describe(inputs[0]),
             d.describe(input));
    common[0] = std::max(common[0], shape[0]);
  }
  return common;
}

void pass_gradient(Cpu &cpu, const Tensor &dy, const Tensor &dx) {
  if (!dx)
    return;
  if (dx.shape() == dy.shape())
    ops::copy(cpu, dy, dx);
  else
    ops::sum(cpu, dy, dx);
}

} // namespace nntrainer
