#include "nntrainer/tensor/cpu.h"

#include "nntrainer/base/core_count.h"
#include "nntrainer/tensor/cpu_backend/backends.h"

#include <algorithm>

namespace nntrainer {

Cpu::Cpu(size_t threads, const Kernels *kernels, bool mixed_precision)
    : mixed_precision{mixed_precision}, table{kernels ? kernels : &default_backend()},
      pool{threads ? threads : usable_cores()}, workspaces{pool.size() * workspace_bytes} {}

std::span<float> Cpu::workspace() const {
  return {reinterpret_cast<float *>(workspaces.data() + thread_index() * workspace_bytes),
          workspace_bytes / sizeof(float)};
}

void Cpu::parallel_ranges(size_t count, size_t grain, FunctionRef<void(size_t, size_t)> task) {
  grain = std::max<size_t>(grain, 1);
  pool.run(divide_up(count, grain),
           [&](size_t chunk) { task(chunk * grain, std::min(count, (chunk + 1) * grain)); });
}

} // namespace nntrainer
