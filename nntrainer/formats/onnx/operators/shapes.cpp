// Operators that rearrange, join or repeat whole tensors.

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

Terms reshape(const Call &call) {
  const Term &x = call.input(0);
  Integers dims = call.integers(1, "shape");
  for (size_t axis = 0; axis < std::min(dims.size(), x.rank()); ++axis)
    if (dims[axis] == 0 && call.integer("allowzero", 0) == 0)
      dims[axis] = x.dims[axis];
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    *open = 1;
    *open = x.count() / std::max<int64_t>(element_count(dims), 1);
  }
  return {reshaped(x, dims)};
}

Terms flatten(const Call &call) {
  const Term &x = call.input(0);
  const int64_t given = call.integer("axis", 1);
  const size_t axis = given == std::ssize(x.dims) ? x.rank() : axis_in(given, x.rank());
  return {reshaped(x, {element_count(x.dims, 0, axis), element_count(x.dims, axis, x.rank())})};
}

Terms squeeze(const Call &call) {
  const Term &x = call.input(0);
  Integers dims = x.dims;
  const auto listed = call.list("axes", 1);
  if (!listed) {
    std::erase(dims, 1);
    return {reshaped(x, dims)};
  }
  for (size_t removed = 0; const size_t axis : axes_in(*listed, x.rank())) {
    if (x.dims[axis] != 1)
      fail("axis {} of {} is not of size 1", axis, text_of(x.dims));
    dims = without(dims, axis - removed++);
  }
  return {reshaped(x, dims)};
}

Terms unsqueeze(const Call &call) {
  const Integers listed = call.list("axes", 1).value_or(Integers{});
  Integers dims = call.input(0).dims;
  for (const size_t axis : axes_in(listed, dims.size() + listed.size()))
    dims.insert(dims.begin() + axis, 1);
  return {reshaped(call.input(0), dims)};
}

Terms transpose(const Call &call) {
  const Term &x = call.input(0);
  Order order = natural_order(x.rank());
  std::ranges::reverse(order);
  if (const auto listed = call.attribute<Integers>("perm")) {
    if (axes_in(*listed, x.rank()).size() != x.rank())
      fail("perm = {} does not order {} axes", text_of(*listed), x.rank());
    for (size_t axis = 0; axis < x.rank(); ++axis)
      order[axis] = axis_in((*listed)[axis], x.rank());
  }
  return {transposed(x, order)};
}

Terms concat(const Call &call) {
  return {
      concatenated(call.inputs(), axis_in(call.required<int64_t>("axis"), call.input(0).rank()))};
}

Terms expand(const Call &call) {
  const Integers dims = call.integers(1, "shape");
  element_count(dims);
  return {expanded(call.input(0), broadcast_dims(call.input(0).dims, dims))};
}

Terms tile(const Call &call) {
  Term y = call.input(0);
  const Integers repeats = call.integers(1, "repeats");
  if (repeats.size() != y.rank())
    fail("it needs {} repeats, not {}", y.rank(), repeats.size());
  element_count(repeats);
  for (size_t axis = 0; axis < y.rank(); ++axis) {
    if (repeats[axis] == 1)
      continue;
    if (y.has_batch_on(axis))
      throw MixesSamples{};
    const Integers dims = y.dims;
    y = expanded(reshaped(y, spliced(dims, axis, {1, dims[axis]})),
                 spliced(dims, axis, {repeats[axis], dims[axis]}));
    y = reshaped(y, with(dims, axis, repeats[axis] * dims[axis]));
  }
  return {y};
}

/// The sizes b, c, h and w of the input, and that of a block.
std::array<int64_t, 5> blocked_image(const Call &call) {
  const Integers &dims = call.input(0).dims;
  const auto block = call.required<int64_t>("blocksize");
  if (dims.size() != 4 || block < 1 || block > 1024)
    fail("cannot cut {} into blocks of {}", text_of(dims), block);
  return {dims[0], dims[1], dims[2], dims[3], block};
}

Terms depth_to_space(const Call &call) {
  const auto [b, depth, h, w, k] = blocked_image(call);
  const int64_t c = depth / (k * k);
  const Term blocks =
      call.text("mode", "DCR") == "DCR"
          ? transposed(reshaped(call.input(0), {b, k, k, c, h, w}), {0, 3, 4, 1, 5, 2})
          : transposed(reshaped(call.input(0), {b, c, k, k, h, w}), {0, 1, 4, 2, 5, 3});
  return {reshaped(blocks, {b, c, h * k, w * k})};
}

Terms space_to_depth(const Call &call) {
  const auto [b, c, h, w, k] = blocked_image(call);
  const Term blocks = reshaped(call.input(0), {b, c, h / k, k, w / k, k});
  return {reshaped(transposed(blocks, {0, 3, 5, 1, 2, 4}), {b, c * k * k, h / k, w / k})};
}

constexpr Operator operators[] = {
    {"Concat", any_count, "axis", concat},
    {"DepthToSpace", 1, "blocksize mode=DCR|CRD", depth_to_space},
    {"Expand", 2, "", expand},
    {"Flatten", 1, "axis", flatten},
    {"Identity", 1, "", [](const Call &call) { return Terms{call.input(0)}; }},
    {"Reshape", 2, "allowzero=0|1", reshape},
    {"SpaceToDepth", 1, "blocksize", space_to_depth},
    {"Squeeze", 2, "axes", squeeze},
    {"Tile", 2, "", tile},
    {"Transpose", 1, "perm", transpose},
    {"Unsqueeze", 2, "axes", unsqueeze},
};

} // namespace

Operators shape_operators() { return operators; }

} // namespace nntrainer::onnx
