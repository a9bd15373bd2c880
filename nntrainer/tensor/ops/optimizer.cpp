#include "nntrainer/tensor/ops/optimizer.h"

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/walk.h"

namespace nntrainer::ops {

void sgd_step(Cpu &cpu, const SgdStep &step, const Tensor &weight, const Tensor &gradient,
              const Tensor &velocity) {
  cpu.parallel_ranges(weight.elements(), walk::task_elements / 2, [&](size_t begin, size_t end) {
    cpu.kernels().optimizer.sgd(step, weight.data() + begin, gradient.data() + begin,
                                velocity ? velocity.data() + begin : nullptr, end - begin);
  });
}

void adam_step(Cpu &cpu, const AdamStep &step, const Tensor &weight, const Tensor &gradient,
               const Tensor &mean, const Tensor &variance) {
  cpu.parallel_ranges(weight.elements(), walk::task_elements / 4, [&](size_t begin, size_t end) {
    cpu.kernels().optimizer.adam(step, weight.data() + begin, gradient.data() + begin,
                                 mean.data() + begin, variance.data() + begin, end - begin);
  });
}

} // namespace nntrainer::ops
