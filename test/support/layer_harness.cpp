#include "test/support/layer_harness.h"

#include "nntrainer/graph/layer_section.h"
#include "test/support/numbers.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

using Role = SlotSpec::Role;

/// Calls `visit(position in planar order, element)`, without the ops that are under test.
template <class Visit> void for_each_element(const Tensor &tensor, Visit visit) {
  for (size_t position = 0; position < tensor.elements(); ++position) {
    size_t offset = 0;
    for (size_t axis = tensor.rank(), rest = position; axis-- > 0; rest /= tensor.size(axis))
      offset += rest % tensor.size(axis) * tensor.stride(axis);
    visit(position, tensor.data()[offset]);
  }
}

Values read(const Tensor &tensor) {
  Values values(tensor ? tensor.elements() : 0);
  if (tensor)
    for_each_element(tensor, [&](size_t i, float element) { values[i] = element; });
  return values;
}

void write(const Tensor &tensor, const Values &values) {
  if (values.size() != tensor.elements())
    fail("the test gave {} values for a tensor of {}", values.size(), tensor.shape().text());
  for_each_element(tensor, [&](size_t i, float &element) { element = values[i]; });
}

} // namespace

size_t batch_of(const LayerCase &layer) {
  size_t batch = 1;
  for (const Shape &shape : layer.inputs)
    batch = std::max(batch, shape[0]);
  return batch;
}

Section section_of(const LayerCase &layer, const std::string &name) {
  Section section{name, {{"type", layer.type}}};
  for (std::string_view setting : split(layer.properties, '|'))
    if (const auto sides = split(setting, '='); sides.size() == 2)
      section.set(lower_case(sides[0]), std::string{sides[1]});
  return section;
}

struct LayerHarness::State {
  /// The memory of one slot's tensor or gradient.
  struct Memory {
    std::unique_ptr<GuardedBuffer> buffer;
    Tensor tensor;
  };

  State(const LayerCase &layer_case, const Kernels *kernels)
      : cpu{layer_case.threads, kernels}, section{section_of(layer_case, "layer")},
        free_layout{layer_case.channels_last ? Layout::channels_last() : Layout::planar()} {
    std::vector<Declaration::Source> sources;
    sources.reserve(layer_case.inputs.size());
    for (const Shape &shape : layer_case.inputs)
      sources.push_back({fmt::format("input{}", sources.size()), shape});
    batch = batch_of(layer_case);
    Declaration declaration{cpu, sources, layer_case.outputs_read, batch};
    section.layer->declare(declaration);
    spec = declaration.finish();
    tensors.resize(spec.slots.size());
    for (Slot slot : spec.weights) {
      tensors[slot.index] = allocate(slot);
      initialize(tensors[slot.index].tensor, spec[slot].weight.initializer, Random{slot.index});
    }
  }

  Tensor view(Slot slot, void *data) const {
    const SlotSpec &s = spec[slot];
    return {data, s.batched ? s.shape.with(0, batch) : s.shape, s.type,
            s.layout.value_or(free_layout)};
  }

  Memory allocate(Slot slot) const {
    const size_t bytes = view(slot, nullptr).bytes().size();
    // Scratch of bytes may hold doubles, and a GuardedBuffer starts halfway between two of those.
    const size_t lead = spec[slot].role == Role::Scratch && spec[slot].type == DataType::U8 ? 1 : 0;
    auto buffer = std::make_unique<GuardedBuffer>(lead + divide_up(bytes, sizeof(float)));
    const Tensor tensor = view(slot, buffer->data() + lead);
    return {std::move(buffer), tensor};
  }

  void run(void (Layer::*pass)(const Step &) const, std::span<const Tensor> views,
           std::span<const Tensor> gradients) {
    (*section.layer.*pass)({cpu, training, Activation::None, views, gradients, Random{7}, loss});
  }

  Cpu cpu;
  LayerSection section;
  Layout free_layout;
  LayerSpec spec;
  std::vector<Memory> tensors;
  size_t batch = 1;
  bool training = true;
  double loss = 0;
};

LayerHarness::LayerHarness(const LayerCase &layer, const Kernels *kernels)
    : state{std::make_unique<State>(layer, kernels)} {}

LayerHarness::~LayerHarness() = default;

const LayerSpec &LayerHarness::spec() const { return state->spec; }

size_t LayerHarness::weight_count() const { return spec().weights.size(); }

std::string LayerHarness::weight_name(size_t index) const {
  return spec()[spec().weights.at(index)].weight.name;
}

Tensor LayerHarness::weight(size_t index) const {
  return state->tensors[spec().weights.at(index).index].tensor;
}

void LayerHarness::set_weight(size_t index, const Values &values) { write(weight(index), values); }

Shape LayerHarness::output_shape(size_t index) const {
  return spec()[spec().outputs.at(index)].shape;
}

double LayerHarness::loss() const { return state->loss; }

std::vector<Values> LayerHarness::forward(const std::vector<Values> &inputs, bool training,
                                          const Values &label) {
  for (size_t i = 0; i < inputs.size(); ++i)
    if (const SlotSpec &input = spec()[spec().inputs.at(i)]; input.batched)
      state->batch = inputs[i].size() / input.shape.with(0, 1).elements();
  state->training = training;
  state->loss = 0;

  std::vector<Tensor> views(spec().slots.size());
  for (size_t index = 1; index < views.size(); ++index) {
    const SlotSpec &slot = spec().slots[index];
    const bool absent = (slot.role == Role::Label && label.empty()) ||
                        (slot.role == Role::Saved && !training) ||
                        (slot.role == Role::Scratch && slot.pass == Pass::Backward);
    if (absent)
      state->tensors[index] = {nullptr, state->view({index}, nullptr)};
    else if (slot.role != Role::Weight)
      state->tensors[index] = state->allocate({index});
    views[index] = state->tensors[index].tensor;
  }
  for (size_t i = 0; i < spec().inputs.size(); ++i)
    write(views[spec().inputs[i].index], inputs.at(i));
  if (views[spec().label.index])
    write(views[spec().label.index], label);

  state->run(&Layer::forward, views, {});

  std::vector<Values> outputs;
  for (Slot slot : spec().outputs)
    outputs.push_back(read(views[slot.index]));
  return outputs;
}

LayerHarness::Gradients LayerHarness::backward(const std::vector<Values> &output_gradients,
                                               Slot only) {
  const size_t slots = spec().slots.size();
  std::vector<State::Memory> memory;
  const auto fresh = [&](size_t index) {
    return memory.emplace_back(state->allocate({index})).tensor;
  };

  std::vector<Tensor> views(slots), gradients(slots);
  for (size_t index = 1; index < slots; ++index) {
    const SlotSpec &slot = spec().slots[index];
    const bool wanted = has_gradient(slot) && (!only || only.index == index);
    gradients[index] = wanted ? fresh(index) : state->view({index}, nullptr);
  }
  for (size_t index = 1; index < slots; ++index) {
    const SlotSpec &slot = spec().slots[index];
    const auto wanted = [&](Slot of) { return bool{gradients[of.index]}; };
    if (slot.kept || std::ranges::any_of(slot.kept_for, wanted) || slot.role == Role::Saved ||
        slot.role == Role::Weight || slot.role == Role::Label)
      views[index] = state->tensors[index].tensor;
    else if (slot.role == Role::Scratch && slot.pass != Pass::Forward)
      views[index] = fresh(index);
    else
      views[index] = state->view({index}, nullptr);
  }
  for (size_t i = 0; i < spec().outputs.size() && !spec().is_loss; ++i) {
    const size_t index = spec().outputs[i].index;
    write(gradients[index] = fresh(index), output_gradients.at(i));
  }

  if (std::ranges::any_of(spec().slots, has_gradient))
    state->run(&Layer::backward, views, gradients);

  Gradients result;
  for (Slot slot : spec().inputs)
    result.inputs.push_back(read(gradients[slot.index]));
  for (Slot slot : spec().weights)
    result.weights.push_back(read(gradients[slot.index]));
  return result;
}

bool has_gradient(const SlotSpec &slot) {
  return (slot.role == Role::Input && slot.differentiable) ||
         (slot.role == Role::Weight && slot.weight.role == WeightRole::Trained);
}

} // namespace nntrainer::test
