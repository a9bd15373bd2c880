#include "nntrainer/tensor/layout.h"

#include <algorithm>

namespace nntrainer {

Layout Layout::innermost(std::span<const size_t> axes) {
  Layout layout;
  size_t position = 0;
  for (bool inner : {false, true})
    for (uint8_t axis = 0; axis < 4; ++axis)
      if ((std::ranges::find(axes, axis) != axes.end()) == inner)
        layout.order[position++] = axis;
  return layout;
}

Strides Layout::strides(const Shape &shape) const {
  Strides strides{};
  size_t step = 1;
  for (size_t position = shape.rank(); position-- > 0;) {
    strides[order[position]] = step;
    step *= shape[order[position]];
  }
  return strides;
}

bool Layout::equivalent(const Layout &other, const Shape &shape) const {
  const Strides mine = strides(shape), theirs = other.strides(shape);
  for (size_t axis = 0; axis < shape.rank(); ++axis)
    if (shape[axis] > 1 && mine[axis] != theirs[axis])
      return false;
  return true;
}

} // namespace nntrainer
