#include "nntrainer/tensor/ops/rotary.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/walk.h"

#include <cmath>
#include <numbers>

namespace nntrainer::ops {

Rotary::Rotary(std::span<const double> frequencies, bool interleaved, float gain)
    : pairs{frequencies.size()}, interleaved{interleaved}, gain{gain} {
  for (double frequency : frequencies) {
    const double turns = frequency / (2 * std::numbers::pi);
    const uint64_t step = static_cast<uint64_t>((turns - std::floor(turns)) * 0x1p63) * 2;
    if (interleaved)
      steps.push_back(-step);
    steps.push_back(step);
  }
}

void Rotary::turn(Cpu &cpu, const Tensor &x, size_t position, int direction,
                  const Tensor &y) const {
  const size_t tokens = x.size(1), heads = x.size(2), head_size = x.size(3);
  if (x.shape() != y.shape() || head_size < 2 * pairs || head_size > largest_head)
    fail("rotary: cannot turn {} pairs in each head of {} into {}", pairs, x.shape().text(),
         y.shape().text());
  if (head_size > 2 * pairs)
    copy(cpu, x, y);

  const size_t width = heads * head_size;
  cpu.parallel_ranges(
      x.size(0) * tokens, walk::task_elements / 2 / width, [&](size_t begin, size_t end) {
        float *turns = cpu.workspace().data();
        for (size_t token = begin; token < end; ++token) {
          const uint64_t times = (position + token % tokens) * static_cast<uint64_t>(direction);
          for (size_t k = 0; k < steps.size(); ++k)
            turns[k] = static_cast<float>(static_cast<int64_t>(steps[k] * times)) * 0x1p-64f;
          cpu.kernels().language.rotate({heads, head_size, pairs, interleaved, turns, gain},
                                        x.data() + token * width, y.data() + token * width);
        }
      });
}

} // namespace nntrainer::ops
