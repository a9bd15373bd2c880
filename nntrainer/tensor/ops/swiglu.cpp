#include "nntrainer/tensor/ops/swiglu.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/walk.h"

#include <limits>

namespace nntrainer::ops {
namespace {

/// Calls `task(first, count)` for runs of elements.
void for_each_run(Cpu &cpu, walk::Operands operands, FunctionRef<void(size_t, size_t)> task) {
  const Shape &shape = operands.begin()->shape();
  for (const Tensor &operand : operands)
    if (!operand || operand.shape() != shape || !operand.is_contiguous())
      fail("swiglu takes contiguous tensors of one shape, {}", shape.text());
  cpu.parallel_ranges(shape.elements(), walk::task_elements / 4,
                      [&](size_t begin, size_t end) { task(begin, end - begin); });
}

void forward(Cpu &cpu, SwigluForm form, const Tensor &gate, const Tensor &value, const Tensor &y) {
  for_each_run(cpu, {gate, value, y}, [&](size_t i, size_t n) {
    cpu.kernels().language.swiglu(form, gate.data() + i, value.data() + i, y.data() + i, n);
  });
}

} // namespace

void swiglu(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha, const Tensor &y) {
  forward(cpu, {alpha, std::numeric_limits<float>::infinity(), 0}, gate, value, y);
}

void clamped_swiglu(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha, float limit,
                    const Tensor &y) {
  forward(cpu, {alpha, limit, 1}, gate, value, y);
}

void clamped_swiglu_backward(Cpu &cpu, const Tensor &gate, const Tensor &value, float alpha,
                             float limit, const Tensor &dy, const Tensor &d_gate,
                             const Tensor &d_value) {
  for_each_run(cpu, {gate, value, dy, d_gate, d_value}, [&](size_t i, size_t n) {
    cpu.kernels().language.swiglu_backward({alpha, limit, 1}, gate.data() + i, value.data() + i,
                                           dy.data() + i, d_gate.data() + i, d_value.data() + i, n);
  });
}

} // namespace nntrainer::ops
