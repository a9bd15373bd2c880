#include "nntrainer/formats/onnx/export/exporters.h"

#include <algorithm>

namespace nntrainer::onnx::exporting {
namespace {

Name epsilon_of(LayerExport &layer) { return layer.out.scalar(layer.get<float>("epsilon")); }

/// Of b:c:h:w, in rising order.
Integers axes_of(LayerExport &layer) {
  auto axes = layer.get<std::vector<int>>("axis");
  std::ranges::sort(axes);
  return {axes.begin(), axes.end()};
}

void batch_normalization(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Integers sizes = layer.input_sizes(0);
  const int axis = layer.find<int>("axis").value_or(sizes[0] > 1 ? 1 : 3);
  const Integers channels{sizes[axis - 1]};
  const int64_t rank = layer.rank(axis);
  // The operator normalises the axis after the batch.
  Integers dims{sizes.end() - rank, sizes.end()}, order{0, 1, 2, 3};
  order.resize(rank + 1);
  std::swap(order[1], order[axis - 3 + rank]);
  if (axis == 1 && layer.inputs[0].dims[0] == channels[0])
    dims = layer.inputs[0].dims;

  Names operands{out.transpose(layer.input_as(0, dims), order)};
  for (std::string_view name : {"gamma", "beta", "moving_mean", "moving_variance"})
    operands.push_back(layer.weight(name, channels));
  const Name y = out.op("BatchNormalization", operands, {{"epsilon", layer.get<float>("epsilon")}});
  layer.give_as(out.transpose(y, order), dims);
}

void group_normalization(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Integers sizes = layer.input_sizes(0), per_channel{sizes[0], 1, 1};
  const int64_t groups = layer.get<int>("groups");
  const Name normal = out.op("InstanceNormalization",
                             {layer.input_as(0, {groups, sizes[0] / groups * sizes[1] * sizes[2]}),
                              out.floats(std::vector<float>(groups, 1), {groups}),
                              out.floats(std::vector<float>(groups, 0), {groups})},
                             {{"epsilon", layer.get<float>("epsilon")}});
  const Name scaled =
      out.op("Mul", {out.reshape(normal, sizes), layer.weight("gamma", per_channel)});
  layer.give(out.op("Add", {scaled, layer.weight("beta", per_channel)}), 3);
}

void layer_normalization(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Integers axes = axes_of(layer), sizes = layer.input_sizes(0);
  const int64_t rank = layer.rank(axes[0]), left_out = 3 - rank;
  // The operator normalises the last axes.
  Integers order{0}, row, back(rank + 1);
  for (int64_t axis = 1; axis <= rank; ++axis)
    if (!std::ranges::binary_search(axes, axis + left_out))
      order.push_back(axis);
  for (int64_t axis : axes) {
    order.push_back(axis - left_out);
    row.push_back(sizes[axis - 1]);
  }
  for (int64_t place = 0; int64_t axis : order)
    back[axis] = place++;

  const Name y = out.op("LayerNormalization",
                        {out.transpose(layer.input(0, rank), order), layer.weight("gamma", row),
                         layer.weight("beta", row)},
                        {{"axis", -std::ssize(axes)}, {"epsilon", layer.get<float>("epsilon")}});
  layer.give(out.transpose(y, back), rank);
}

void rms_norm(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Integers sizes = layer.input_sizes(0);
  Integers dims{sizes.end() - layer.rank(), sizes.end()};
  if (const auto head = layer.find<int>("head_dim"))
    dims = {sizes[0] * sizes[1] * sizes[2] / *head, *head};
  const Name x = layer.input_as(0, dims);
  const Name mean =
      out.op("ReduceMean", {out.op("Pow", {x, out.scalar(2)})}, {{"axes", Integers{-1}}});
  const Name root = out.op("Sqrt", {out.op("Add", {mean, epsilon_of(layer)})});
  layer.give_as(out.op("Mul", {out.op("Div", {x, root}), layer.weight("gamma")}), dims);
}

void l2_normalization(LayerExport &layer) {
  GraphWriter &out = layer.out;
  Integers axes = axes_of(layer);
  const int64_t rank = layer.rank(axes[0]);
  for (int64_t &axis : axes)
    axis -= 4;
  const Name x = layer.input(0, rank), length = out.op("ReduceL2", {x}, {{"axes", axes}});
  layer.give(out.op("Div", {x, out.op("Clip", {length, epsilon_of(layer)})}), rank);
}

void preprocess_l2norm(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Name x = layer.input(0, layer.rank());
  const Name length = out.op("ReduceL2", {x}, {{"axes", Integers{-1}}});
  layer.give(out.op("Div", {x, out.op("Add", {length, epsilon_of(layer)})}), layer.rank());
}

/// Where the unit is 0, so is x.
Name in_units(GraphWriter &out, const Name &x, const Name &unit) {
  return out.op("Div", {x, out.op("Clip", {unit, out.scalar(std::numeric_limits<float>::min())})});
}

Name standardized(LayerExport &layer, const Name &x) {
  GraphWriter &out = layer.out;
  Integers axes{-3, -2, -1};
  axes.erase(axes.begin(), axes.end() - layer.rank());
  const Integers sizes = layer.input_sizes(0);
  const Name centred = out.op("Sub", {x, out.op("ReduceMean", {x}, {{"axes", axes}})});
  return out.op("Mul", {in_units(out, centred, out.op("ReduceL2", {centred}, {{"axes", axes}})),
                        out.scalar(static_cast<float>(sizes[0] * sizes[1] * sizes[2]))});
}

void input(LayerExport &layer) {
  GraphWriter &out = layer.out;
  Name x = layer.input(0, layer.rank());
  if (layer.get<bool>("normalization")) {
    const Name above_least = out.op("Sub", {x, out.op("ReduceMin", {x})});
    x = in_units(out, above_least, out.op("ReduceMax", {above_least}));
  }
  if (layer.get<bool>("standardization"))
    x = standardized(layer, x);
  for (const auto &[key, op] : {std::pair{"mean", "Sub"}, {"deviation", "Div"}})
    if (const auto values = layer.find<std::vector<float>>(key))
      x = out.op(op,
                 {x, out.floats(*values, values->size() > 1 ? Integers{std::ssize(*values), 1, 1}
                                                            : Integers{})});
  layer.give(x, layer.rank());
}

constexpr Exporter exporters[] = {
    {"batch_normalization", batch_normalization},
    {"group_normalization", group_normalization},
    {"layer_normalization", layer_normalization},
    {"rms_norm", rms_norm},
    {"rmsnorm", rms_norm},
    {"l2_normalization", l2_normalization},
    {"preprocess_l2norm", preprocess_l2norm},
    {"input", input},
};

} // namespace

std::span<const Exporter> norm_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
