#include "nntrainer/formats/onnx/terms/dims.h"

#include "nntrainer/base/error.h"

#include <algorithm>
#include <numeric>

namespace nntrainer::onnx {

int64_t element_count(std::span<const int64_t> dims) {
  if (dims.size() > most_axes)
    fail("a tensor has at most {} axes, not {}", most_axes, dims.size());
  // An empty axis does not excuse the others, as strides are products of them.
  int64_t count = 1;
  for (const int64_t size : dims) {
    if (size < 0)
      fail("{} is no shape", text_of(dims));
    count *= std::clamp<int64_t>(size, 1, most_values + 1);
    if (count > most_values)
      fail("a tensor of {} has more than the {} values that one may have", text_of(dims),
           most_values);
  }
  return std::ranges::count(dims, 0) > 0 ? 0 : count;
}

int64_t element_count(const Integers &dims, size_t first, size_t last) {
  return element_count(std::span{dims}.subspan(first, last - first));
}

std::string text_of(std::span<const int64_t> numbers) {
  std::string text;
  for (const int64_t number : numbers.first(std::min(numbers.size(), 2 * most_axes)))
    text += fmt::format("{}{}", text.empty() ? "" : ", ", number);
  return fmt::format("[{}{}]", text, numbers.size() > 2 * most_axes ? ", ..." : "");
}

Integers with(Integers dims, size_t axis, int64_t size) {
  dims[axis] = size;
  return dims;
}

Integers without(Integers dims, size_t axis) { return spliced(std::move(dims), axis, {}); }

Integers spliced(Integers dims, size_t axis, const Integers &sizes) {
  dims.insert(dims.erase(dims.begin() + axis), sizes.begin(), sizes.end());
  return dims;
}

Integers broadcast_dims(const Integers &a, const Integers &b) {
  if (a.size() < b.size())
    return broadcast_dims(b, a);
  Integers dims = a;
  for (size_t axis = a.size() - b.size(); const int64_t size : b) {
    int64_t &common = dims[axis++];
    if (common == 1)
      common = size;
    else if (size != 1 && size != common)
      fail("the shapes {} and {} do not fit together", text_of(a), text_of(b));
  }
  element_count(dims);
  return dims;
}

Integers row_major_strides(const Integers &dims) {
  element_count(dims);
  Integers strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

size_t axis_in(int64_t axis, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  if (axis < -axes || axis >= axes)
    fail("there is no axis {} among {}", axis, rank);
  return axis < 0 ? axis + axes : axis;
}

std::vector<size_t> axes_in(const Integers &axes, size_t rank) {
  std::vector<size_t> found;
  found.reserve(axes.size());
  for (const int64_t axis : axes)
    found.push_back(axis_in(axis, rank));
  std::ranges::sort(found);
  if (std::ranges::adjacent_find(found) != found.end())
    fail("the axes {} name one twice", text_of(axes));
  return found;
}

Order natural_order(size_t rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order inverse(const Order &order) {
  Order back(order.size());
  for (size_t position = 0; position < order.size(); ++position)
    back[order[position]] = position;
  return back;
}

Order moving(size_t rank, size_t from, size_t to) {
  Order order = natural_order(rank);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return order;
}

} // namespace nntrainer::onnx
