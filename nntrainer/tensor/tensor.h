#pragma once

#include "nntrainer/tensor/data_type.h"
#include "nntrainer/tensor/layout.h"

namespace nntrainer {

/// A strided view of memory that it does not own. Like std::span, a const Tensor still gives
/// write access. Slices, transposes and broadcasts are views, and allocate nothing.
class Tensor {
public:
  Tensor() = default;
  Tensor(void *data, const Shape &shape, DataType type = DataType::FP32,
         Layout layout = Layout::planar())
      : start{static_cast<std::byte *>(data)}, sizes{shape}, steps{layout.strides(shape)},
        kind{type} {}

  /// False for a tensor without memory, such as a gradient that nobody needs.
  explicit operator bool() const { return start != nullptr; }

  template <class T = float> T *data() const { return reinterpret_cast<T *>(start); }
  DataType type() const { return kind; }
  const Shape &shape() const { return sizes; }
  size_t rank() const { return sizes.rank(); }
  size_t size(size_t axis) const { return sizes[axis]; }
  size_t stride(size_t axis) const { return steps[axis]; }
  size_t elements() const { return sizes.elements(); }

  /// Row-major without gaps.
  bool is_contiguous() const;
  /// Without gaps, in any order of axes.
  bool is_dense() const;
  /// The same elements at the same addresses.
  bool is_same_view(const Tensor &other) const;

  /// The memory of a dense tensor, in the order in which it lies.
  std::span<float> values() const { return {data(), elements()}; }
  std::span<std::byte> bytes() const { return {start, bytes_of(kind, elements())}; }

  template <class... Index> float &operator()(Index... index) const {
    size_t axis = 0, offset = 0;
    ((offset += static_cast<size_t>(index) * steps[axis++]), ...);
    return data()[offset];
  }

  Tensor slice(size_t axis, size_t first, size_t count, size_t step = 1) const;
  /// One position of `axis`, without that axis.
  Tensor at(size_t axis, size_t index) const;
  /// Axis k of the result is axis `order[k]` of this.
  Tensor permuted(std::initializer_list<size_t> order) const;
  Tensor swapped(size_t axis, size_t other) const;
  /// The last two axes exchanged.
  Tensor transposed() const { return swapped(rank() - 2, rank() - 1); }
  /// `axis` divided into two axes, of which the first has `outer` positions.
  Tensor split_axis(size_t axis, size_t outer) const;
  /// Axes of size 1, and missing leading axes, repeated with stride 0.
  Tensor broadcast(const Shape &shape) const;

  /// The same elements in the same order. It throws unless the tensor is contiguous.
  Tensor reshaped(const Shape &shape) const;
  /// A contiguous tensor as a matrix of its last axis.
  Tensor rows() const { return reshaped({elements() / sizes.back(), sizes.back()}); }
  /// The start of a dense tensor's memory, as a contiguous tensor of at most its size.
  Tensor memory_as(const Shape &shape) const;

private:
  std::byte *start = nullptr;
  Shape sizes;
  Strides steps{};
  DataType kind = DataType::FP32;
};

} // namespace nntrainer
