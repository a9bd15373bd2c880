#pragma once

#include "nntrainer/tensor/cpu_backend/convolution.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"

namespace nntrainer {
namespace {

template <class T> T *cell(const Cells<T> &cells, size_t i, size_t j) {
  return cells.data + (cells.origin + static_cast<ptrdiff_t>(i) * cells.row_step +
                       static_cast<ptrdiff_t>(j) * cells.column_step);
}

/// Hides where a pointer came from. Otherwise the compiler works out all addresses of a tile in
/// advance, which takes longer than the few turns of the loop that uses them.
template <class T> T *opaque(T *pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

/// A vector of channels of a BiasAndRelu, in registers.
template <Vector V> struct EpilogueLanes {
  template <class Lanes>
  EpilogueLanes(const BiasAndRelu &all, size_t channel, Lanes lanes)
      : scale{all.scale ? V::load(all.scale + channel, lanes) : V{1.f}},
        bias{all.bias ? V::load(all.bias + channel, lanes) : V{0.f}},
        floor{all.relu ? 0 : -__builtin_inff()}, ceiling{all.ceiling} {}

  V operator()(V sum) const { return min(ceiling, max(floor, fma(sum, scale, bias))); }

  V scale, bias, floor, ceiling;
};

} // namespace
} // namespace nntrainer
