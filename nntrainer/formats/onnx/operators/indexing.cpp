// Operators that pick positions of a tensor.

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

int64_t position_in(int64_t index, int64_t size) {
  if (index < -size || index >= size)
    fail("the index {} is outside an axis of {}", index, size);
  return index < 0 ? index + size : index;
}

Terms slice(const Call &call) {
  Term y = call.input(0);
  const Integers starts = call.integers(1, "starts"), ends = call.integers(2, "ends");
  const size_t count = starts.size();
  const Order leading = natural_order(count);
  const Integers axes =
      call.has(3) ? call.integers(3, "axes") : Integers{leading.begin(), leading.end()};
  const Integers steps = call.has(4) ? call.integers(4, "steps") : Integers(count, 1);
  if (ends.size() != count || axes_in(axes, y.rank()).size() != count || steps.size() != count ||
      std::ranges::count(steps, 0) > 0)
    fail("it needs a start, an end and a step other than 0 for each axis");

  for (size_t i = 0; i < count; ++i) {
    const size_t axis = axis_in(axes[i], y.rank());
    const int64_t size = y.dims[axis], step = steps[i], back = step < 0;
    const auto clamped = [&](int64_t index, int64_t least) {
      return std::min(std::max(index < 0 ? index + size : index, least), size - back);
    };
    const int64_t first = clamped(starts[i], 0), distance = clamped(ends[i], -back) - first;
    const int64_t length = (distance + step + (back ? 1 : -1)) / step;
    y = sliced(y, axis, first, std::max<int64_t>(length, 0), step);
  }
  return {y};
}

Terms split(const Call &call) {
  const Term &x = call.input(0);
  const size_t axis = axis_in(call.integer("axis", 0), x.rank());
  const int64_t count = std::ssize(call.node.outputs), size = x.dims[axis];
  const auto sizes = call.list("split", 1);
  if (call.integer("num_outputs", count) != count || (sizes && std::ssize(*sizes) != count))
    fail("its number of parts is not that of its outputs");

  Terms parts;
  int64_t first = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t length = sizes ? (*sizes)[i] : std::min((size + count - 1) / count, size - first);
    if (length < 0 || length > size - first || (i + 1 == count && length != size - first))
      fail("its parts do not add up to {}", size);
    parts.push_back(sliced(x, axis, first, length));
    first += length;
  }
  return parts;
}

Term embedded(const Term &table, size_t axis, const Term &ids) {
  const Term rows = transposed(table, moving(table.rank(), axis, 0));
  const int64_t width = element_count(rows.dims, 1, rows.rank());
  const int64_t count = element_count(ids.sample_dims());
  if (rows.count() == 0 || rows.dims[0] > 1 << 24)
    fail("its table must have 1 to {} rows, and some columns", 1 << 24);
  const Term matrix = reshaped(rows, {rows.dims[0], width});
  if (!matrix.numbers->origin.empty())
    ids.network->tables.insert(identity_of(matrix));
  const Outlet outlet =
      ids.network->add({"embedding",
                        {arranged(ids, {1, 1, count})},
                        {{"in_dim", listed({rows.dims[0]})}, {"out_dim", listed({width})}},
                        {{"Embedding", matrix}}},
                       {1, count, width});
  Term y = flow(ids, spliced(rows.dims, 0, ids.dims), outlet);
  y.type = table.type;
  // The table's axes before `axis` go back in front of those of the ids.
  for (size_t i = 0; i < axis; ++i)
    y = transposed(y, moving(y.rank(), ids.rank() + i, i));
  return y;
}

/// The row-major position of each element of `dims`, if the axes have these strides.
Integers positions_of(Network &network, const Integers &dims, const Integers &strides) {
  network.spend(element_count(dims));
  Integers positions;
  for_each_offset(dims, strides, 0, [&](int64_t offset) { positions.push_back(offset); });
  return positions;
}

Terms gather(const Call &call) {
  const Term &x = call.input(0), &index = call.input(1);
  const size_t axis = axis_in(call.integer("axis", 0), x.rank());
  if (x.is_constant() && !index.is_constant())
    return {embedded(x, axis, index)};

  Integers picks = call.integers(1, "indices");
  for (int64_t &pick : picks)
    pick = position_in(pick, x.dims[axis]);
  const Integers dims = spliced(x.dims, axis, index.dims);
  if (!x.has_batch_on(axis))
    return {reshaped(taken(x, axis, picks), dims)};

  const Integers strides = row_major_strides(x.dims), flat = with(x.dims, axis, index.count());
  Integers positions = positions_of(call.network, flat, with(strides, axis, 0));
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i] += picks[i / strides[axis] % picks.size()] * strides[axis];
  return {picked(x, dims, positions)};
}

Term gathered_by_flow(const Term &data, size_t axis, const Term &index) {
  if (index.has_batch_on(axis) || data.has_batch_on(axis))
    throw MixesSamples{};
  Term x = data;
  for (size_t other = 0; other < x.rank(); ++other)
    if (other != axis)
      x = sliced(x, other, 0, index.dims[other]);
  x = as_flow(x, index);
  common_batch(std::array{x, index});

  const auto lines = [&](const Term &term) {
    const Integers dims = term.sample_dims();
    return arranged(term, {element_count(dims, 0, axis), dims[axis],
                           element_count(dims, axis + 1, dims.size())});
  };
  const Outlet picks = lines(index);
  Term y = flow(index, index.dims,
                x.network->add({"gather", {lines(x), picks}, {{"axis", "2"}}}, picks.sizes));
  y.type = x.type;
  return y;
}

Terms gather_elements(const Call &call) {
  const Term &x = call.input(0), &index = call.input(1);
  const size_t axis = axis_in(call.integer("axis", 0), x.rank());
  if (index.rank() != x.rank() ||
      !std::ranges::equal(without(index.dims, axis), without(x.dims, axis), std::less_equal{}))
    fail("indices of {} do not fit {}", text_of(index.dims), text_of(x.dims));
  if (!index.is_constant())
    return {gathered_by_flow(x, axis, index)};
  const Integers strides = row_major_strides(x.dims), picks = integers_of(index);
  Integers positions = positions_of(call.network, index.dims, with(strides, axis, 0));
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i] += position_in(picks[i], x.dims[axis]) * strides[axis];
  return {picked(x, index.dims, positions)};
}

/// The elements that GatherND reads and ScatterND writes.
struct Addressed {
  Addressed(const Term &x, const Term &index) {
    if (index.rank() == 0 || index.dims.back() < 1 || index.dims.back() > std::ssize(x.dims))
      fail("indices of {} do not fit {}", text_of(index.dims), text_of(x.dims));
    const size_t depth = index.dims.back();
    dims = spliced(index.dims, index.rank() - 1, {x.dims.begin() + depth, x.dims.end()});
    x.network->spend(element_count(dims));

    const Integers strides = row_major_strides(x.dims), picks = integers_of(index);
    for (size_t first = 0; first < picks.size(); first += depth) {
      int64_t start = 0;
      for (size_t axis = 0; axis < depth; ++axis)
        start += position_in(picks[first + axis], x.dims[axis]) * strides[axis];
      for (int64_t i = 0; i < strides[depth - 1]; ++i)
        positions.push_back(start + i);
    }
  }

  Integers dims, positions;
};

Terms gather_nd(const Call &call) {
  const Addressed read{call.input(0), call.constant(1, "indices")};
  return {picked(call.input(0), read.dims, read.positions)};
}

Term scattered(const Term &x, const Integers &positions, const Term &updates) {
  std::vector<double> values = values_of(x);
  for (size_t i = 0; const double value : values_of(updates))
    values[positions[i++]] = value;
  return derived(std::array{x, updates}, x.type, x.dims, std::move(values));
}

Terms scatter_nd(const Call &call) {
  const Term &x = call.input(0), &updates = call.constant(2, "updates");
  const Addressed written{x, call.constant(1, "indices")};
  if (updates.count() != std::ssize(written.positions))
    fail("its updates must be {}, not {}", text_of(written.dims), text_of(updates.dims));
  if (x.is_constant())
    return {scattered(x, written.positions, updates)};
  const Term is_written = scattered(filled(call.network, x.dims, 0, ElementType::Bool),
                                    written.positions, filled(call.network, updates.dims, 1));
  return {chosen(is_written,
                 scattered(filled(call.network, x.dims, 0, x.type), written.positions, updates),
                 x)};
}

/// The position of the input that position `i` of a border repeats.
int64_t border_source(const std::string &mode, int64_t i, int64_t size) {
  if (mode == "edge" || size == 1)
    return std::clamp<int64_t>(i, 0, size - 1);
  const int64_t period = mode == "wrap" ? size : 2 * size - 2,
                turn = (i % period + period) % period;
  return turn < size ? turn : period - turn;
}

Term padded_along(const Call &call, const Term &x, size_t axis, int64_t before, int64_t after) {
  const std::string mode = call.text("mode", "constant");
  if (mode == "constant") {
    const double value = call.has(2) ? call.number(2, "constant_value") : 0;
    const auto border = [&](int64_t size) {
      return filled(call.network, with(x.dims, axis, size), value, x.type);
    };
    return concatenated({border(before), x, border(after)}, axis);
  }
  if (x.count() == 0)
    fail("an empty tensor has no edge");
  call.network.spend(before + x.dims[axis] + after);
  Integers positions;
  for (int64_t i = -before; i < x.dims[axis] + after; ++i)
    positions.push_back(border_source(mode, i, x.dims[axis]));
  return taken(x, axis, positions);
}

/// The `pad` layer, if only the last two axes get zeros.
std::optional<Term> zero_padded(const Call &call, const Term &x, const Integers &before,
                                const Integers &after) {
  const size_t rank = x.rank();
  if (x.is_constant() || rank < 2 || call.text("mode", "constant") != "constant" ||
      (call.has(2) && call.number(2, "constant_value") != 0))
    return {};
  Integers dims = x.dims;
  for (size_t axis = 0; axis < rank; ++axis) {
    dims[axis] += before[axis] + after[axis];
    if (dims[axis] != x.dims[axis] && (axis + 2 < rank || x.has_batch_on(axis)))
      return {};
  }
  if (dims == x.dims)
    return x;
  const Integers sides{before[rank - 2], after[rank - 2], before[rank - 1], after[rank - 1]};
  const Outlet in = arranged(x, natural_sizes(x.sample_dims()));
  const Sizes sizes{in.sizes[0], in.sizes[1] + sides[0] + sides[1], dims.back()};
  return flow(x, dims, call.network.add({"pad", {in}, {{"padding", listed(sides)}}}, sizes));
}

Terms pad(const Call &call) {
  Term y = call.input(0);
  const Integers pads = call.integers(1, "pads");
  const Order all = natural_order(y.rank());
  const Integers axes = call.has(3) ? call.integers(3, "axes") : Integers{all.begin(), all.end()};
  if (pads.size() != 2 * axes_in(axes, y.rank()).size())
    fail("it needs {} pads, not {}", 2 * axes.size(), pads.size());

  Integers before(y.rank()), after(y.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = axis_in(axes[i], y.rank());
    const int64_t front = pads[i], back = pads[axes.size() + i];
    const int64_t first = std::max<int64_t>(-front, 0),
                  last = y.dims[axis] + std::min<int64_t>(back, 0);
    if (first > last || std::max(front, back) > most_values)
      fail("pads = {} do not fit {}", text_of(pads), text_of(y.dims));
    y = sliced(y, axis, first, last - first);
    before[axis] = std::max<int64_t>(front, 0);
    after[axis] = std::max<int64_t>(back, 0);
  }
  if (const auto result = zero_padded(call, y, before, after))
    return {*result};
  for (size_t axis = 0; axis < y.rank(); ++axis)
    if (before[axis] + after[axis] > 0)
      y = padded_along(call, y, axis, before[axis], after[axis]);
  return {y};
}

Terms trilu(const Call &call) {
  const Term &x = call.input(0);
  if (x.rank() < 2)
    fail("it needs matrices, not {}", text_of(x.dims));
  const double diagonal = call.has(1) ? call.number(1, "k") : 0;
  const bool upper = call.integer("upper", 1) == 1;
  const Integers dims{x.dims.end() - 2, x.dims.end()};
  std::vector<double> kept;
  for (const int64_t distance : positions_of(call.network, dims, {-1, 1}))
    kept.push_back(upper ? static_cast<double>(distance) >= diagonal
                         : static_cast<double>(distance) <= diagonal);
  return {chosen(constant(call.network, ElementType::Bool, dims, std::move(kept)), x,
                 filled(call.network, {}, 0, x.type))};
}

constexpr Operator operators[] = {
    {"Gather", 2, "axis", gather},
    {"GatherElements", 2, "axis", gather_elements},
    {"GatherND", 2, "batch_dims=0", gather_nd},
    {"Pad", 4, "mode=constant|reflect|edge|wrap", pad},
    {"ScatterND", 3, "reduction=none", scatter_nd},
    {"Slice", 5, "", slice},
    {"Split", 2, "axis split num_outputs", split},
    {"Trilu", 2, "upper=0|1", trilu},
};

} // namespace

Operators indexing_operators() { return operators; }

} // namespace nntrainer::onnx
