#pragma once

#include "nntrainer/formats/onnx/file.h"

// Sizes, strides and orders of axes. Whatever may come from a file is checked here.
namespace nntrainer::onnx {

constexpr size_t most_axes = 8;
/// Of one tensor, with the batch of the export.
constexpr int64_t most_values = (int64_t{1} << 31) - 1;

/// Throws if the sizes are negative, or past the limits above.
int64_t element_count(std::span<const int64_t> dims);
/// Of the axes from `first` up to `last`.
int64_t element_count(const Integers &dims, size_t first, size_t last);

/// "[2, 3]".
std::string text_of(std::span<const int64_t> numbers);

Integers with(Integers dims, size_t axis, int64_t size);
Integers without(Integers dims, size_t axis);
/// `dims`, with `sizes` in the place of `axis`.
Integers spliced(Integers dims, size_t axis, const Integers &sizes);
Integers broadcast_dims(const Integers &a, const Integers &b);
Integers row_major_strides(const Integers &dims);

/// An axis as files write it, where -1 is the last.
size_t axis_in(int64_t axis, size_t rank);
/// Sorted. Throws if one is repeated.
std::vector<size_t> axes_in(const Integers &axes, size_t rank);

/// Axis k of a transposed tensor is axis `order[k]` of the original.
using Order = std::vector<size_t>;
Order natural_order(size_t rank);
Order inverse(const Order &order);
/// The order that takes the axis `from` to the position `to`.
Order moving(size_t rank, size_t from, size_t to);

/// Calls `visit` with the offset of each element, in row-major order.
void for_each_offset(const Integers &dims, const Integers &strides, int64_t offset,
                     const auto &visit) {
  if (dims.empty())
    return visit(offset);
  const int64_t count = element_count(dims), width = dims.back(), step = strides.back();
  Integers index(dims.size());
  for (int64_t done = 0; done < count; done += width) {
    for (int64_t i = 0; i < width; ++i)
      visit(offset + i * step);
    for (size_t axis = dims.size() - 1; axis-- > 0; index[axis] = 0) {
      offset += strides[axis];
      if (++index[axis] < dims[axis])
        break;
      offset -= strides[axis] * dims[axis];
    }
  }
}

} // namespace nntrainer::onnx
