#include "nntrainer/formats/onnx/export/exporters.h"

#include <algorithm>

namespace nntrainer::onnx::exporting {
namespace {

/// A layer's `axis`, and the rank at which it works.
struct Along {
  Along(const LayerExport &layer, int axis)
      : rank{layer.rank(axis)}, axis{axis - 3 + rank}, length{layer.input_sizes(0)[axis - 1]} {}
  explicit Along(const LayerExport &layer) : Along{layer, layer.get<int>("axis")} {}

  int64_t rank, axis, length;
};

void concat(LayerExport &layer) {
  const Along along{layer, layer.find<int>("axis").value_or(layer.input_sizes(0)[0] > 1 ? 3 : 1)};
  layer.give_inputs_a_batch();
  Names parts;
  while (parts.size() < layer.inputs.size())
    parts.push_back(layer.input(parts.size(), along.rank));
  layer.give(layer.out.op("Concat", parts, {{"axis", along.axis}}), along.rank);
}

void split(LayerExport &layer) {
  const Along along{layer};
  const size_t parts = layer.node.outputs.size();
  const Name lengths =
      layer.out.integers(Integers(parts, along.length / static_cast<int64_t>(parts)));
  for (const Name &part : layer.out.op_with_outputs(
           parts, "Split", {layer.input(0, along.rank), lengths}, {{"axis", along.axis}}))
    layer.give(part, along.rank);
}

void slice(LayerExport &layer) {
  const Along along{layer};
  layer.give(layer.out.slice(layer.input(0, along.rank), along.axis,
                             layer.get<int>("start_index") - 1, layer.get<int>("end_index") - 1),
             along.rank);
}

void roll(LayerExport &layer) {
  const auto [rank, axis, length] = Along{layer};
  const int64_t kept = (length - layer.get<int>("shift") % length) % length;
  if (kept == 0)
    return pass_on(layer);
  GraphWriter &out = layer.out;
  const Name x = layer.input(0, rank);
  layer.give(out.op("Concat", {out.slice(x, axis, kept, length), out.slice(x, axis, 0, kept)},
                    {{"axis", axis}}),
             rank);
}

void repeat(LayerExport &layer) {
  const Along along{layer};
  Integers repeats(along.rank + 1, 1);
  repeats[along.axis] = layer.get<int>("repeats");
  layer.give(layer.out.op("Tile", {layer.input(0, along.rank), layer.out.integers(repeats)}),
             along.rank);
}

void gather(LayerExport &layer) {
  const Along along{layer};
  layer.give_inputs_a_batch();
  const Integers sizes = layer.input_sizes(1);
  const Name indices = layer.indices_as(1, {sizes.end() - along.rank, sizes.end()});
  layer.give(
      layer.out.op("GatherElements", {layer.input(0, along.rank), indices}, {{"axis", along.axis}}),
      along.rank);
}

void take(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Along along{layer};
  const Name x = layer.input(0, along.rank);
  const int64_t count = layer.input_sizes(1)[2];
  if (!layer.inputs[1].has_batch) {
    const Name row = out.op("Reshape", {layer.indices_as(1, {count}), out.integers({count})});
    return layer.give(out.op("Gather", {x, row}, {{"axis", along.axis}}), along.rank);
  }
  Integers dims(along.rank, 1);
  dims[along.axis - 1] = count;
  const Integers sizes = layer.output_sizes();
  const Name all = out.op(
      "Expand", {layer.indices_as(1, dims), out.integers({sizes.end() - along.rank, sizes.end()})});
  layer.give(out.op("GatherElements", {x, all}, {{"axis", along.axis}}), along.rank);
}

void reduce_mean(LayerExport &layer) {
  const Along along{layer};
  layer.give(
      layer.out.op("ReduceMean", {layer.input(0, along.rank)}, {{"axes", Integers{along.axis}}}),
      along.rank);
}

void reduce_sum(LayerExport &layer) {
  const Along along{layer};
  layer.give(
      layer.out.op("ReduceSum", {layer.input(0, along.rank), layer.out.integers({along.axis})}),
      along.rank);
}

void permute(LayerExport &layer) {
  const auto [c, h, w] = layer.get<std::array<int, 3>>("direction");
  layer.give(layer.out.transpose(layer.input(0, 3), {0, c, h, w}), 3);
}

void transpose(LayerExport &layer) {
  layer.give(layer.out.transpose(layer.input(0, 3), {0, 2, 1, 3}), 3);
}

void channel_shuffle(LayerExport &layer) {
  const int axis = layer.get<int>("axis"), groups = layer.get<int>("split_number");
  Integers dims = layer.input_sizes(0), order{0, 1, 2, 3, 4};
  dims[axis - 1] /= groups;
  dims.insert(dims.begin() + axis - 1, groups);
  std::swap(order[axis], order[axis + 1]);
  const Name shuffled = layer.out.transpose(layer.input_as(0, dims), order);
  layer.give(layer.out.reshape(shuffled, layer.output_sizes()), 3);
}

constexpr Exporter exporters[] = {
    {"concat", concat},
    {"split", split},
    {"slice", slice},
    {"roll", roll},
    {"repeat", repeat},
    {"gather", gather},
    {"take", take},
    {"reduce_mean", reduce_mean},
    {"reduce_sum", reduce_sum},
    {"permute", permute},
    {"transpose", transpose},
    {"channel_shuffle", channel_shuffle},
    {"flatten", pass_on},
    {"reshape", pass_on},
    {"identity", pass_on},
    {"multiout", pass_on},
    {"output", pass_on},
};

} // namespace

void pass_on(LayerExport &layer) {
  layer.outputs = layer.inputs;
  layer.outputs.resize(layer.node.outputs.size(), layer.inputs[0]);
}

std::span<const Exporter> shape_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
