#include "nntrainer/formats/onnx/terms/views.h"

#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

/// The strides that give the same elements in the same order the sizes `to`, if there are any.
std::optional<Integers> strides_for(const Integers &from, const Integers &strides,
                                    const Integers &to) {
  Integers result(to.size());
  size_t axis = from.size();
  int64_t left = 1, stride = 1; // of the run of old axes that is being cut up
  for (size_t target = to.size(); target-- > 0;) {
    while (left % to[target] != 0) {
      if (from[--axis] == 1)
        continue;
      if (left == 1)
        stride = strides[axis];
      else if (strides[axis] != stride * left)
        return {};
      left *= from[axis];
    }
    result[target] = stride;
    stride *= to[target];
    left /= to[target];
  }
  return result;
}

BatchPlace batch_after_reshape(const Term &x, const Integers &dims) {
  const int64_t step = x.batch->inner * element_count(x.dims, x.batch->axis + 1, x.rank());
  const Integers strides = row_major_strides(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis)
    if (step % strides[axis] == 0 && dims[axis] % (step / strides[axis] * x.network->batch) == 0)
      return {axis, step / strides[axis]};
  throw MixesSamples{};
}

Term folded_concatenation(const Terms &parts, size_t axis, const Integers &dims) {
  parts[0].network->spend(element_count(dims));
  std::vector<double> joined(element_count(dims));
  const Integers strides = row_major_strides(dims);
  for (int64_t first = 0; const Term &part : parts) {
    const std::vector<double> values = values_of(part);
    auto next = values.begin();
    for_each_offset(part.dims, strides, first * strides[axis],
                    [&](int64_t offset) { joined[offset] = *next++; });
    first += part.dims[axis];
  }
  return derived(parts, parts[0].type, dims, std::move(joined));
}

Term folded_take(const Term &x, size_t axis, const Integers &positions) {
  x.network->spend(std::ssize(positions) * Network::values_per_view);
  const Term rows = transposed(x, moving(x.rank(), axis, 0));
  std::vector<double> values;
  for (const int64_t position : positions)
    for (const double value : values_of(sliced(rows, 0, position, 1)))
      values.push_back(value);
  Term y = derived({&x, 1}, x.type, with(rows.dims, 0, std::ssize(positions)), std::move(values));
  for (const int64_t position : positions)
    y.numbers->derivation = hash_with(y.numbers->derivation, position);
  return transposed(y, moving(x.rank(), 0, axis));
}

/// The axis of `dims` along which the sample that an element comes from counts up.
BatchPlace batch_of_picks(const Integers &dims, const Integers &samples, int64_t batch) {
  const Integers strides = row_major_strides(dims);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    bool fits = dims[axis] == batch;
    for (int64_t i = 0; fits && i < std::ssize(samples); ++i)
      fits = samples[i] == i / strides[axis] % batch;
    if (fits)
      return {axis};
  }
  throw MixesSamples{};
}

} // namespace

Term reshaped(const Term &x, const Integers &dims) {
  if (element_count(dims) != x.count())
    fail("cannot turn {} into {}", text_of(x.dims), text_of(dims));
  if (x.count() == 0)
    return filled(*x.network, dims, 0, x.type);
  Term y = x;
  y.dims = dims;
  if (x.batch)
    y.batch = batch_after_reshape(x, dims);
  if (const auto strides = strides_for(x.sample_dims(), x.strides, y.sample_dims())) {
    y.strides = *strides;
    return y;
  }
  if (x.is_constant())
    return derived({&x, 1}, x.type, dims, values_of(x));
  return flow(y, dims, arranged(x, natural_sizes(y.sample_dims())));
}

Term transposed(const Term &x, const Order &order) {
  Term y = x;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    y.dims[axis] = x.dims[order[axis]];
    y.strides[axis] = x.strides[order[axis]];
    if (x.has_batch_on(order[axis]))
      y.batch->axis = axis;
  }
  return y;
}

Term with_rank(const Term &x, size_t rank) {
  Integers dims = x.dims;
  dims.insert(dims.begin(), std::max(rank, x.rank()) - x.rank(), 1);
  return reshaped(x, dims);
}

Term expanded(const Term &x, const Integers &dims) {
  if (broadcast_dims(x.dims, dims) != dims)
    fail("cannot broadcast {} to {}", text_of(x.dims), text_of(dims));
  Term y = with_rank(x, dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (y.dims[axis] == dims[axis])
      continue;
    if (y.is_constant()) {
      y.dims[axis] = dims[axis];
      y.strides[axis] = 0;
    } else if (!y.batch && dims[axis] == y.network->batch) {
      // It has been computed from constants, for each sample.
      y.dims[axis] = dims[axis];
      y.batch = BatchPlace{axis};
    } else {
      const Line line{y, axis};
      y = line.after({"repeat", {}, {line.axis_setting(), {"repeats", listed({dims[axis]})}}},
                     dims[axis]);
    }
  }
  return y;
}

Term sliced(const Term &x, size_t axis, int64_t first, int64_t count, int64_t step) {
  const Integers dims = with(x.dims, axis, count);
  if (element_count(dims) == 0)
    return filled(*x.network, dims, 0, x.type);
  if (count == 1)
    step = 1;
  if (count == x.dims[axis] && step == 1)
    return x;
  if (x.is_constant()) {
    Term y = x;
    y.dims = dims;
    y.numbers->offset += first * x.strides[axis];
    y.strides[axis] *= step;
    return y;
  }
  if (step == 1) {
    const Line line{x, axis};
    return line.after({"slice",
                       {},
                       {line.axis_setting(),
                        {"start_index", listed({first + 1})},
                        {"end_index", listed({first + count + 1})}}},
                      count);
  }
  if (step > 1 && x.dims[axis] == count * step && !x.has_batch_on(axis)) {
    const Term groups = reshaped(x, spliced(x.dims, axis, {count, step}));
    return reshaped(sliced(groups, axis + 1, first, 1), dims);
  }
  x.network->spend(count);
  Integers positions(count);
  for (int64_t i = 0; i < count; ++i)
    positions[i] = first + i * step;
  return taken(x, axis, positions);
}

Term taken(const Term &x, size_t axis, const Integers &positions) {
  const int64_t count = std::ssize(positions);
  if (std::ranges::adjacent_find(positions, [](int64_t a, int64_t b) { return b != a + 1; }) ==
      positions.end())
    return sliced(x, axis, positions.empty() ? 0 : positions[0], count);

  if (x.is_constant())
    return folded_take(x, axis, positions);
  if (x.dims[axis] > 1 << 24)
    fail("it can pick from at most {} positions, not {}", 1 << 24, x.dims[axis]);
  const Line line{x, axis};
  const Outlet index = constant_layer(constant(*x.network, positions), {1, 1, count}, line.outlet);
  return line.after({"take", {line.outlet, index}, {line.axis_setting()}}, count);
}

Term picked(const Term &x, const Integers &dims, const Integers &positions) {
  if (positions.empty())
    return filled(*x.network, dims, 0, x.type);
  if (!x.batch)
    return reshaped(taken(reshaped(x, {x.count()}), 0, positions), dims);

  const int64_t batch = x.network->batch;
  const int64_t step = x.batch->inner * element_count(x.dims, x.batch->axis + 1, x.rank());
  Integers samples;
  std::vector<double> within;
  for (const int64_t position : positions) {
    samples.push_back(position / step % batch);
    const int64_t own = position / step / batch * step + position % step;
    within.push_back(static_cast<double>(own));
  }
  const BatchPlace place = batch_of_picks(dims, samples, batch);
  const Term index = sample_of(constant(*x.network, ElementType::Int64, dims, within), place);

  Term sample = x;
  sample.dims = x.sample_dims();
  sample.batch.reset();
  Term y = picked(sample, index.dims, integers_of(index));
  y.dims = dims;
  y.batch = place;
  return y;
}

Term concatenated(Terms parts, size_t axis) {
  Integers dims = with(parts[0].dims, axis, 0);
  for (const Term &part : parts) {
    if (part.rank() != dims.size() || without(part.dims, axis) != without(dims, axis))
      fail("cannot join {} and {} along axis {}", text_of(parts[0].dims), text_of(part.dims), axis);
    dims[axis] += part.dims[axis];
  }
  if (element_count(dims) == 0)
    return filled(*parts[0].network, dims, 0, parts[0].type);
  std::erase_if(parts, [](const Term &part) { return part.count() == 0; });
  if (parts.size() == 1)
    return parts[0];
  if (std::ranges::all_of(parts, &Term::is_constant))
    return folded_concatenation(parts, axis, dims);

  const Line line{leader_of(parts), axis};
  Draft draft{"concat", {}, {line.axis_setting()}};
  for (const Term &part : parts)
    draft.inputs.push_back(line.matching(part));
  return line.after(std::move(draft), dims[axis]);
}

} // namespace nntrainer::onnx
