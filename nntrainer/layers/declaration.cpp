#include "nntrainer/layers/declaration.h"

#include <algorithm>

namespace nntrainer {

using Role = SlotSpec::Role;

constexpr size_t most_slots = size_t{1} << 17;

Declaration::Declaration(const Cpu &cpu, std::vector<Source> sources, size_t outputs_read,
                         size_t batch, Setting setting)
    : device{cpu}, sources{std::move(sources)}, read_outputs{outputs_read}, batch{batch},
      setting{std::move(setting)} {}

Declaration::Declaration(const Cpu &cpu, LayerSpec declared, size_t batch)
    : device{cpu}, read_outputs{declared.outputs.size()}, batch{batch}, layer{std::move(declared)} {
  for (Slot input : layer.inputs)
    sources.push_back({"input", shape(input)});
}

void Declaration::expect_inputs(size_t least, size_t most) const {
  if (sources.size() >= least && sources.size() <= most)
    return;
  const std::string wanted = least == most      ? count_of(least, "input")
                             : most == SIZE_MAX ? "at least " + count_of(least, "input")
                                                : fmt::format("{} to {} inputs", least, most);
  fail("takes {}, but has {}; list them in input_layers", wanted, sources.size());
}

Slot Declaration::add(SlotSpec spec) {
  spec.shape.check_size();
  if (layer.slots.size() > most_slots)
    fail("a layer has at most {} inputs, outputs, weights and other tensors", most_slots);
  // A tensor such as the output of a `weight` layer is the same for all samples, and stays whole.
  if (spec.role == Role::Input || spec.role == Role::Output || spec.role == Role::Label)
    spec.batched = spec.shape[0] == batch;
  layer.slots.push_back(std::move(spec));
  return {layer.slots.size() - 1};
}

Slot Declaration::add_like(Slot like, Role role) {
  const SlotSpec &model = at(like);
  return add(
      {.role = role, .shape = model.shape, .layout = model.layout, .batched = model.batched});
}

Slot Declaration::input(LayoutNeed layout) {
  const size_t index = layer.inputs.size();
  expect_inputs(index + 1, SIZE_MAX);
  return layer.inputs.emplace_back(
      add({.role = Role::Input, .shape = sources[index].shape, .layout = layout}));
}

std::string Declaration::describe(Slot input) const {
  const Source &source = sources.at(std::ranges::find(layer.inputs, input) - layer.inputs.begin());
  // Two inputs that differ only in this would otherwise read alike.
  return fmt::format("{} is {}{}", source.name, source.shape.sample_text(),
                     source.shape[0] < batch ? " (one for all samples: see per_sample)" : "");
}

Slot Declaration::output(const Shape &shape, LayoutNeed layout) {
  shape.check_size(); // first, as a product that wraps may come to 0
  if (shape.elements() == 0)
    fail("its output would be empty: {}", shape.sample_text());
  return layer.outputs.emplace_back(add({.role = Role::Output, .shape = shape, .layout = layout}));
}

Slot Declaration::output_like(Slot input, InPlace in_place) {
  const Slot slot = output(shape(input), at(input).layout);
  if (in_place == InPlace::Allowed)
    at(slot).overwrites = input;
  return slot;
}

Slot Declaration::output_view(Slot input, const Shape &shape) {
  const Slot slot = output(shape, at(input).layout);
  at(slot).view_of = input;
  passes_gradient(slot, input);
  return slot;
}

void Declaration::resize_output(Slot output, const Shape &shape) {
  at(output).shape = shape;
  at(output).overwrites = {};
}

void Declaration::passes_gradient(Slot output, Slot input) { at(input).gradient_from = output; }

Slot Declaration::weight(WeightSpec spec) {
  const Shape shape = spec.shape;
  shape.check_size();
  const auto stored = setting.stored_type && spec.use != WeightUse::Exact
                          ? setting.stored_type(spec.name)
                          : std::nullopt;
  const DataType type = stored.value_or(spec.type_for(setting.weight_type));
  const bool packed = spec.is_multiplied() && (stored || type != DataType::FP32);
  return layer.weights.emplace_back(add({.role = Role::Weight,
                                         .shape = shape,
                                         .type = type,
                                         .weight = std::move(spec),
                                         .packed = packed}));
}

Slot Declaration::state(const Shape &shape, DataType type) {
  return add({.role = Role::State, .shape = shape, .type = type});
}

Slot Declaration::label(const Shape &shape, LabelKind kind) {
  return layer.label = add({.role = Role::Label, .shape = shape, .label_kind = kind});
}

Slot Declaration::scratch(const Shape &shape, Pass pass, DataType type) {
  return add({.role = Role::Scratch, .shape = shape, .type = type, .pass = pass});
}

Slot Declaration::scratch_like(Slot like, Pass pass) {
  const Slot slot = add_like(like, Role::Scratch);
  at(slot).pass = pass;
  return slot;
}

Slot Declaration::saved(const Shape &shape, DataType type) {
  return add({.role = Role::Saved, .shape = shape, .type = type});
}

Slot Declaration::saved_like(Slot like, DataType type) {
  const Slot slot = add_like(like, Role::Saved);
  at(slot).type = type;
  return slot;
}

LayerSpec Declaration::finish() {
  expect_inputs(layer.inputs.size());
  layer.slots.shrink_to_fit(); // they are large, and a deep model has many
  return std::move(layer);
}

} // namespace nntrainer
