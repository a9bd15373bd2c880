#include "nntrainer/tensor/ops/relu_mask.h"

#include <algorithm>
#include <cstring>

namespace nntrainer::ops {
namespace {

// Memory bounds both passes, so the vectors that every CPU has are wide enough.
using Floats = float __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

/// Each vector of a block has one bit in the lanes of the block's mask.
constexpr size_t lanes = 4, vectors = 32, block = lanes * vectors;
constexpr size_t elements_per_task = 128 * block;

Words mask_of(const float *y) {
  Words mask{};
#pragma GCC unroll 32
  for (size_t i = 0; i < vectors; ++i) {
    Floats values;
    std::memcpy(&values, y + i * lanes, sizeof values);
    mask |= ~Words(values <= 0) & 1U << i;
  }
  return mask;
}

void apply(Words mask, const float *dy, float *dx) {
#pragma GCC unroll 32
  for (size_t i = 0; i < vectors; ++i) {
    Words values;
    std::memcpy(&values, dy + i * lanes, sizeof values);
    values &= ~Words((mask & 1U << i) == 0);
    std::memcpy(dx + i * lanes, &values, sizeof values);
  }
}

} // namespace

size_t relu_mask_bytes(size_t elements) { return divide_up(elements, block) * sizeof(Words); }

void make_relu_mask(Cpu &cpu, const Tensor &y, void *mask) {
  auto *masks = static_cast<Words *>(mask);
  cpu.parallel_ranges(y.elements(), elements_per_task, [&](size_t first, size_t end) {
    for (; first + block <= end; first += block)
      masks[first / block] = mask_of(y.data() + first);
    if (first == end)
      return;
    float rest[block]{};
    std::copy(y.data() + first, y.data() + end, rest);
    masks[first / block] = mask_of(rest);
  });
}

void apply_relu_mask(Cpu &cpu, const void *mask, const Tensor &dy, const Tensor &dx) {
  const auto *masks = static_cast<const Words *>(mask);
  cpu.parallel_ranges(dy.elements(), elements_per_task, [&](size_t first, size_t end) {
    for (; first + block <= end; first += block)
      apply(masks[first / block], dy.data() + first, dx.data() + first);
    if (first == end)
      return;
    float rest[block]{};
    std::copy(dy.data() + first, dy.data() + end, rest);
    apply(masks[first / block], rest, rest);
    std::copy_n(rest, end - first, dx.data() + first);
  });
}

} // namespace nntrainer::ops
