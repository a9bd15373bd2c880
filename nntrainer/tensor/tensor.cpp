#include "nntrainer/tensor/tensor.h"

#include "nntrainer/base/error.h"

#include <algorithm>

namespace nntrainer {

bool Tensor::is_contiguous() const {
  size_t step = 1;
  for (size_t axis = rank(); axis-- > 0; step *= sizes[axis])
    if (sizes[axis] > 1 && steps[axis] != step)
      return false;
  return true;
}

bool Tensor::is_dense() const {
  // Each stride must be the product of the sizes of the axes that lie inside it.
  for (size_t covered = 1, total = elements(); covered < total;) {
    size_t axis = 0;
    while (axis < rank() && (sizes[axis] == 1 || steps[axis] != covered))
      ++axis;
    if (axis == rank())
      return false;
    covered *= sizes[axis];
  }
  return true;
}

bool Tensor::is_same_view(const Tensor &other) const {
  if (start != other.start || kind != other.kind || sizes != other.sizes)
    return false;
  for (size_t axis = 0; axis < rank(); ++axis)
    if (sizes[axis] > 1 && steps[axis] != other.steps[axis])
      return false;
  return true;
}

Tensor Tensor::slice(size_t axis, size_t first, size_t count, size_t step) const {
  if (axis >= rank() || (count > 0 && first + (count - 1) * step >= sizes[axis]))
    fail("slice: {} positions from {} do not fit axis {} of {}", count, first, axis, sizes.text());
  Tensor view = *this;
  if (start)
    view.start += bytes_of(kind, first * steps[axis]);
  view.sizes[axis] = count;
  view.steps[axis] *= step;
  return view;
}

Tensor Tensor::at(size_t axis, size_t index) const {
  Tensor view = slice(axis, index, 1);
  std::array<size_t, max_rank> kept{};
  for (size_t from = 0, to = 0; from < rank(); ++from)
    if (from != axis) {
      kept[to] = sizes[from];
      view.steps[to++] = steps[from];
    }
  view.sizes = Shape{std::span<const size_t>{kept.data(), rank() - 1}};
  return view;
}

Tensor Tensor::permuted(std::initializer_list<size_t> order) const {
  if (order.size() != rank())
    fail("permute: {} axes given for {}", order.size(), sizes.text());
  Tensor view = *this;
  for (size_t to = 0; size_t from : order) {
    view.sizes[to] = sizes[from];
    view.steps[to++] = steps[from];
  }
  return view;
}

Tensor Tensor::swapped(size_t axis, size_t other) const {
  Tensor view = *this;
  std::swap(view.sizes[axis], view.sizes[other]);
  std::swap(view.steps[axis], view.steps[other]);
  return view;
}

Tensor Tensor::split_axis(size_t axis, size_t outer) const {
  if (rank() == max_rank || outer == 0 || sizes[axis] % outer != 0)
    fail("cannot split axis {} of {} into {} parts", axis, sizes.text(), outer);
  Tensor view = *this;
  view.sizes = sizes.padded_to(rank() + 1);
  for (size_t from = 0; from < rank(); ++from) {
    const size_t to = from < axis ? from : from + 1;
    view.sizes[to] = sizes[from];
    view.steps[to] = steps[from];
  }
  view.sizes[axis] = outer;
  view.sizes[axis + 1] = sizes[axis] / outer;
  view.steps[axis] = steps[axis] * view.sizes[axis + 1];
  return view;
}

Tensor Tensor::broadcast(const Shape &shape) const {
  if (shape == sizes)
    return *this;
  Tensor view = *this;
  view.sizes = shape;
  view.steps = {};
  for (size_t from = 0; from < rank(); ++from) {
    const size_t to = from + shape.rank() - rank();
    if (shape.rank() < rank() || (sizes[from] != 1 && sizes[from] != shape[to]))
      fail("cannot broadcast {} to {}", sizes.text(), shape.text());
    view.steps[to] = sizes[from] == 1 ? 0 : steps[from];
  }
  return view;
}

Tensor Tensor::reshaped(const Shape &shape) const {
  if (shape.elements() != elements() || !is_contiguous())
    fail("cannot view {}{} as {}", is_contiguous() ? "" : "strided ", sizes.text(), shape.text());
  return {start, shape, kind};
}

Tensor Tensor::memory_as(const Shape &shape) const {
  if (shape.elements() > elements() || !is_dense())
    fail("the memory of {}{} cannot hold {}", is_dense() ? "" : "strided ", sizes.text(),
         shape.text());
  return {start, shape, kind};
}

} // namespace nntrainer
