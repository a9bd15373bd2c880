#include "nntrainer/formats/onnx/export/layer_export.h"

#include "nntrainer/layers/registry.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <algorithm>

namespace nntrainer::onnx::exporting {
namespace {

Integers last(const Integers &sizes, int64_t count) { return {sizes.end() - count, sizes.end()}; }

} // namespace

Integers sample_dims(const Shape &shape) { return {shape.begin() + 1, shape.end()}; }

Integers natural_dims(const Shape &shape) {
  return last(sample_dims(shape), shape[1] > 1 ? 3 : shape[2] > 1 ? 2 : 1);
}

Name ModelExport::reshaped(const Flow &flow, const Integers &dims) {
  if (flow.dims == dims)
    return flow.name;
  Name &known = reshapes[{flow.name, dims}];
  if (known.empty())
    known = writer.reshape(flow.name, dims);
  return known;
}

Flow ModelExport::with_batch(const Flow &flow) {
  if (flow.has_batch)
    return flow;
  const Name batch = writer.op("Shape", {writer.graph.inputs[0].name}, {{"end", 1}});
  const Name shape = writer.op("Concat", {batch, writer.integers(flow.dims)}, {{"axis", 0}});
  return {writer.op("Expand", {flow.name, shape}), flow.dims};
}

std::string LayerExport::text_of(std::string_view key) const {
  if (const Setting *setting = section.find(key))
    return setting->value;
  const std::vector<PropertyInfo> properties = find_layer_type(node.type).properties();
  const auto property = std::ranges::find(properties, key, &PropertyInfo::key);
  return property == properties.end() ? "" : property->default_value;
}

Integers LayerExport::input_sizes(size_t index) const {
  return sample_dims(node.spec[node.spec.inputs[index]].shape);
}

Integers LayerExport::output_sizes(size_t index) const {
  return sample_dims(node.spec[node.spec.outputs[index]].shape);
}

int64_t LayerExport::rank(int64_t axis) const {
  int64_t least = 4 - axis;
  for (const std::vector<Slot> *slots : {&node.spec.inputs, &node.spec.outputs})
    for (Slot slot : *slots)
      least = std::max<int64_t>(least, std::ssize(natural_dims(node.spec[slot].shape)));
  return least;
}

Name LayerExport::input(size_t index, int64_t rank) {
  return input_as(index, last(input_sizes(index), rank));
}

Name LayerExport::input_as(size_t index, const Integers &dims) {
  return model.reshaped(inputs[index], dims);
}

Name LayerExport::indices_as(size_t index, const Integers &dims) {
  return model.reshaped({out.cast(inputs[index].name, ElementType::Int64), inputs[index].dims},
                        dims);
}

void LayerExport::give_inputs_a_batch() {
  if (std::ranges::any_of(inputs, &Flow::has_batch))
    for (Flow &flow : inputs)
      flow = model.with_batch(flow);
}

void LayerExport::give(const Name &name, int64_t rank) {
  give_as(name, last(output_sizes(outputs.size()), rank));
}

void LayerExport::give_as(const Name &name, Integers dims) {
  outputs.push_back({name, std::move(dims)});
}

std::optional<size_t> LayerExport::number_of(std::string_view weight) const {
  for (size_t index = 0; index < node.weights.size(); ++index)
    if (node.spec[node.spec.weights[index]].weight.name == weight)
      return node.weights[index];
  return {};
}

bool LayerExport::has_weight(std::string_view name) const { return number_of(name).has_value(); }

const HeldTensor &LayerExport::values(std::string_view weight) const {
  return model.weights[number_of(weight).value()];
}

Name LayerExport::weight(std::string_view name, std::optional<Integers> dims) {
  const Weight &weight = model.graph.weights[number_of(name).value()];
  const Shape &shape = weight.spec.shape;
  return out.initializer(weight.name(), values(name),
                         std::move(dims).value_or(Integers{shape.begin(), shape.end()}));
}

Name LayerExport::weight_as(std::string_view name, const HeldTensor &values) {
  const Shape &shape = values.tensor.shape();
  return out.initializer(model.graph.weights[number_of(name).value()].name(), values,
                         {shape.begin(), shape.end()});
}

HeldTensor LayerExport::copy_of(const Tensor &view) const {
  HeldTensor copy = HeldTensor::allocate(view.shape());
  ops::copy(model.cpu, view, copy.tensor);
  return copy;
}

} // namespace nntrainer::onnx::exporting
