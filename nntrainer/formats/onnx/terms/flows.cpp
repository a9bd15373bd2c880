#include "nntrainer/formats/onnx/terms/flows.h"

#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nntrainer::onnx {
namespace {

/// Neighbouring axes that lie in memory as one.
struct Run {
  int64_t size, stride;
  bool operator==(const Run &) const = default;
};

std::vector<Run> runs_of(const Integers &dims, const Integers &strides) {
  std::vector<Run> runs;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 1)
      continue;
    if (!runs.empty() && runs.back().stride == dims[axis] * strides[axis])
      runs.back() = {runs.back().size * dims[axis], strides[axis]};
    else
      runs.push_back({dims[axis], strides[axis]});
  }
  return runs;
}

Outlet in_sizes(Network &network, Outlet from, const Sizes &sizes) {
  if (const Draft &source = network.drafts[from.layer];
      from.sizes != sizes && source.type == "reshape")
    from = source.inputs[0];
  if (from.sizes == sizes)
    return from;
  return network.add({"reshape", {from}, {{"target_shape", sizes_text(sizes)}}}, sizes);
}

/// One `permute` that gives these runs, if there is one.
std::optional<Outlet> permuted_at_once(Network &network, const Outlet &from, const Sizes &sizes,
                                       const std::vector<Run> &runs) {
  const Sizes strides{sizes[1] * sizes[2], sizes[2], 1};
  Order order = natural_order(3);
  while (std::ranges::next_permutation(order).found) {
    const auto [c, h, w] = std::array{order[0], order[1], order[2]};
    if (runs == runs_of({sizes[c], sizes[h], sizes[w]}, {strides[c], strides[h], strides[w]}))
      return network.add({"permute",
                          {in_sizes(network, from, sizes)},
                          {{"direction", fmt::format("{},{},{}", c + 1, h + 1, w + 1)}}},
                         {sizes[c], sizes[h], sizes[w]});
  }
  return {};
}

/// Brings the last run that is out of place to the front, and corrects the strides.
Outlet with_one_run_moved(Network &network, const Outlet &from, std::vector<Run> &runs) {
  size_t index = runs.size() - 2;
  while (runs[index].stride > runs[index + 1].stride)
    --index;
  const Run moved = runs[index];
  const int64_t all = element_count(from.sizes), before = all / moved.size / moved.stride;
  for (Run &run : runs)
    if (run.stride > moved.stride)
      run.stride /= moved.size;
  runs[index].stride = all / moved.size;
  return network.add({"permute",
                      {in_sizes(network, from, {before, moved.size, moved.stride})},
                      {{"direction", "2,1,3"}}},
                     {moved.size, before, moved.stride});
}

Outlet in_order(Network &network, const Outlet &from, std::vector<Run> runs) {
  if (std::ranges::is_sorted(runs, std::greater{}, &Run::stride))
    return from;
  if (const auto result = permuted_at_once(network, from, from.sizes, runs))
    return *result;
  if (runs.size() > 3) {
    const Outlet nearer = with_one_run_moved(network, from, runs);
    return in_order(network, nearer, std::move(runs));
  }
  std::vector<Run> stored = runs;
  std::ranges::sort(stored, std::greater{}, &Run::stride);
  stored.insert(stored.begin(), 3 - stored.size(), {1, 0});
  const Sizes sizes{stored[0].size, stored[1].size, stored[2].size};
  return permuted_at_once(network, from, sizes,
                          runs_of({runs[0].size, runs[1].size, runs.size() > 2 ? runs[2].size : 1},
                                  {runs[0].stride, runs[1].stride, runs.back().stride}))
      .value();
}

std::optional<Term> uniform_part(const Term &x, const BatchPlace &batch) {
  const int64_t samples = x.network->batch, size = x.dims[batch.axis];
  const size_t axis = batch.axis + 1;
  const Term parts = reshaped(
      x, spliced(x.dims, batch.axis, {size / samples / batch.inner, samples, batch.inner}));
  x.network->spend(samples * Network::values_per_view);
  const Term first = sliced(parts, axis, 0, 1);
  for (int64_t sample = 1; sample < samples; ++sample)
    if (!equal_values(first, sliced(parts, axis, sample, 1)))
      return {};
  return reshaped(first, with(x.dims, batch.axis, size / samples));
}

} // namespace

Sizes natural_sizes(const Integers &dims) {
  const size_t rank = dims.size();
  return {element_count(dims, 0, std::max<size_t>(rank, 2) - 2), rank > 1 ? dims[rank - 2] : 1,
          rank > 0 ? dims[rank - 1] : 1};
}

Term flow(const Term &like, const Integers &dims, const Outlet &outlet) {
  Term x{like.network, like.type, dims, {}, {}, outlet, like.batch};
  element_count(dims);
  x.strides = row_major_strides(x.sample_dims());
  return x;
}

Outlet arranged(const Term &x, const Sizes &sizes) {
  Network &network = *x.network;
  return in_sizes(network, in_order(network, x.outlet, runs_of(x.sample_dims(), x.strides)), sizes);
}

Order storage_order(const Term &x) {
  const Integers dims = x.sample_dims();
  Order order = natural_order(x.rank()), longer = order;
  std::erase_if(longer, [&](size_t axis) { return dims[axis] == 1; });
  std::ranges::sort(longer, [&](size_t a, size_t b) { return x.strides[a] > x.strides[b]; });
  for (size_t next = 0; size_t & axis : order)
    if (dims[axis] > 1)
      axis = longer[next++];
  return order;
}

bool is_same_flow(const Term &a, const Term &b) {
  return !a.is_constant() && !b.is_constant() && a.outlet.layer == b.outlet.layer &&
         a.outlet.output == b.outlet.output && a.dims == b.dims && a.strides == b.strides;
}

Term leader_of(std::span<const Term> terms) {
  return std::ranges::max(terms, {}, [](const Term &x) {
    return x.is_constant() ? std::pair<int64_t, bool>{}
                           : std::pair{x.count(), std::ranges::is_sorted(storage_order(x))};
  });
}

Term sample_of(const Term &x, const std::optional<BatchPlace> &batch) {
  if (!batch || x.dims[batch->axis] == 1)
    return x;
  if (const auto part = uniform_part(x, *batch))
    return *part;
  throw MixesSamples{};
}

Outlet constant_layer(const Term &x, const Sizes &sizes, const Outlet &beside, Copies copies) {
  // A model's weights are finite, so a mask is held at half its size, and overflows when doubled.
  if (!is_finite(x)) {
    constexpr double largest = std::numeric_limits<float>::max();
    Term half = folded(x, [&](double value) {
      if (std::isnan(value))
        fail("a constant holds NaN");
      return std::clamp(value / 2, -largest, largest);
    });
    half.numbers->source = Source::Fixed;
    return x.network->add(
        {"scale", {constant_layer(half, sizes, beside, copies)}, {{"factor", "2"}}}, sizes);
  }
  Draft draft{"constant", {beside}, {{"dim", sizes_text(sizes)}}};
  const bool trains = is_parameter(x);
  draft.weights.emplace_back(trains ? "weight" : "values",
                             reshaped(x, {sizes[0], sizes[1], sizes[2]}));
  if (trains) {
    draft.type = "weight";
    draft.settings.push_back({"weight_name", "weight"});
  }
  if (copies == Copies::ForEachSample)
    draft.settings.push_back({"per_sample", "true"});
  return x.network->add(std::move(draft), sizes);
}

Term as_flow(const Term &x) {
  if (!x.is_constant())
    return x;
  // A constant that is repeated once for each sample has been expanded to the batch.
  Term like = x, sample = x;
  for (size_t axis = 0; axis < x.rank() && !like.batch; ++axis)
    if (x.network->batch > 1 && x.dims[axis] == x.network->batch)
      if (const auto part = uniform_part(x, {axis})) {
        like.batch = BatchPlace{axis};
        sample = *part;
      }
  // The first layer is an input.
  return flow(like, x.dims,
              constant_layer(sample, natural_sizes(sample.dims), {}, Copies::ForEachSample));
}

Term as_flow(const Term &x, const Term &partner) {
  if (!x.is_constant())
    return x;
  const Term sample = sample_of(x, partner.batch);
  Term like = x;
  if (sample.dims != x.dims)
    like.batch = partner.batch;
  return flow(
      like, x.dims,
      constant_layer(sample, natural_sizes(sample.dims), partner.outlet, Copies::ForEachSample));
}

std::optional<BatchPlace> common_batch(std::span<const Term> terms) {
  std::optional<BatchPlace> batch;
  for (const Term &x : terms)
    if (!batch)
      batch = x.batch;
  for (const Term &x : terms)
    if (batch && !x.is_constant() && x.batch != batch && (x.batch || x.dims[batch->axis] != 1))
      throw MixesSamples{};
  return batch;
}

Line::Line(const Term &x, size_t axis)
    : order{storage_order(x)}, stored{transposed(x, order)}, stored_axis{inverse(order)[axis]} {
  if (x.has_batch_on(axis))
    throw MixesSamples{};
  const Integers dims = stored.sample_dims();
  const int64_t length = dims[stored_axis], inner = element_count(dims, stored_axis + 1, x.rank());
  const Sizes &own = x.outlet.sizes;
  for (position = 0; position < 3; ++position)
    if (own[position] == length && element_count(std::span{own}.subspan(position + 1)) == inner) {
      outlet = x.outlet;
      return;
    }
  const int64_t outer = element_count(dims, 0, stored_axis);
  position = inner == 1 ? 2 : 1;
  outlet = arranged(stored, inner == 1 ? Sizes{1, outer, length} : Sizes{outer, length, inner});
}

Outlet Line::matching(const Term &other) const {
  const Term x = transposed(other, order);
  Sizes sizes = outlet.sizes;
  sizes[position] = x.dims[stored_axis];
  if (x.is_constant())
    return constant_layer(sample_of(x, stored.batch), sizes, outlet);
  if (x.batch != stored.batch)
    throw MixesSamples{};
  return arranged(x, sizes);
}

Term Line::after(Draft draft, int64_t length) const {
  if (draft.inputs.empty())
    draft.inputs = {outlet};
  Sizes sizes = outlet.sizes;
  sizes[position] = length;
  const Outlet result = stored.network->add(std::move(draft), sizes);
  return transposed(flow(stored, with(stored.dims, stored_axis, length), result), inverse(order));
}

Term through_rows(const Term &x, size_t axis, Draft draft, int64_t length) {
  if (x.has_batch_on(axis))
    throw MixesSamples{};
  Order order = storage_order(x);
  std::erase(order, axis);
  order.push_back(axis);
  const Term rows = transposed(x, order);
  const bool fits = x.outlet.sizes[2] == x.dims[axis] && x.strides[axis] == 1;
  Sizes sizes = fits ? x.outlet.sizes : natural_sizes(rows.sample_dims());
  draft.inputs = {arranged(rows, sizes)};
  sizes[2] = length;
  const Outlet result = x.network->add(std::move(draft), sizes);
  return transposed(flow(rows, with(rows.dims, x.rank() - 1, length), result), inverse(order));
}

Term through(const Term &x, Draft draft) {
  Term y = x;
  draft.inputs = {x.outlet};
  y.outlet = x.network->add(std::move(draft), x.outlet.sizes);
  return y;
}

} // namespace nntrainer::onnx
