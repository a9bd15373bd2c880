#include "api/src/state.h"
#include "nntrainer/base/file.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>

namespace nntr {

namespace engine = nntrainer;

namespace {

/// Finds a graph's weights by name, through a table that is kept from call to call.
struct WeightNumbers {
  size_t of(std::string_view name) const {
    if (const auto found = numbers.find(name); found != numbers.end() &&
                                               found->second < graph.weights.size() &&
                                               graph.weights[found->second].name() == name)
      return found->second;
    numbers.clear();
    for (const engine::Weight &weight : graph.weights)
      numbers.emplace(weight.name(), numbers.size());
    if (const auto found = numbers.find(name); found != numbers.end())
      return found->second;
    std::vector<std::string_view> known;
    known.reserve(numbers.size());
    for (const auto &[each, number] : numbers)
      known.emplace_back(each);
    const std::string hint = engine::did_you_mean(name, known);
    engine::fail("the model has no weight \"{}\"{}", name,
                 hint.empty() ? "; its summary lists them, as <layer>.<weight>" : hint);
  }

  const engine::Graph &graph;
  std::map<std::string, size_t, std::less<>> &numbers;
};

engine::HeldTensor checked_copy(engine::Cpu &cpu, const engine::Weight &weight,
                                std::span<const float> values) {
  const engine::Shape &shape = weight.spec.shape;
  if (values.size() != shape.elements())
    engine::fail("{} has {} ({}), but {} were given", weight.name(),
                 engine::count_of(shape.elements(), "value"), shape.text(), values.size());
  engine::HeldTensor copy = engine::HeldTensor::allocate(shape);
  std::ranges::copy(values, copy.tensor.data());
  if (!engine::ops::is_finite(cpu, copy.tensor))
    engine::fail("{}: the given values hold NaN or infinity", weight.name());
  return copy;
}

bool holds_floats(const engine::HeldTensor &held) {
  return !held.packed && !held.is_streamed && held.tensor.type() == engine::DataType::FP32;
}

void set_described(engine::Model &model, const WeightNumbers &numbers, const NamedWeights &given) {
  engine::TensorStore &weights = model.snapshot().weights;
  std::vector<std::pair<size_t, engine::HeldTensor>> checked;
  for (const auto &[name, values] : given) {
    const size_t number = numbers.of(name);
    const engine::Weight &weight = model.graph.weights[number];
    const engine::HeldTensor floats = checked_copy(model.cpu, weight, values);
    checked.emplace_back(
        number, holds_floats(weights[number]) ? floats : at_rest(model.cpu, weight, floats));
  }
  // In place where that can be, as a run whose callback this is goes on with the same memory.
  for (auto &[number, held] : checked)
    if (holds_floats(weights[number]))
      std::ranges::copy(held.tensor.values(), weights[number].tensor.data());
    else
      weights[number] = std::move(held);
  model.untrained_layer.clear();
}

engine::Adapter with_values(engine::Adapter adapter, engine::Model &model,
                            const WeightNumbers &numbers, const NamedWeights &given) {
  for (const auto &[name, values] : given) {
    const engine::Weight &weight = model.graph.weights[numbers.of(name)];
    if (!is_adapter_weight(weight))
      engine::fail("{}: of a pretrained language model, only an adapter's weights can be set",
                   name);
    engine::LowRankUpdate &update = adapter.at(weight.layer);
    (weight.spec.name == "loraA" ? update.a : update.b) =
        transposed(as_stored(model.cpu, weight, checked_copy(model.cpu, weight, values)));
  }
  return adapter;
}

engine::HeldTensor pretrained_floats(const engine::Pretrained &files,
                                     const engine::Weight &weight) {
  const engine::StoredWeight floats =
      converted(files.weights.at(weight.name()), engine::DataType::FP32, weight.name());
  return (weight.spec.use == engine::WeightUse::Product ? transposed(floats) : floats).all();
}

} // namespace

std::vector<float> Model::weight(std::string_view name) {
  state->expect_current("give its weights");
  engine::Model &model = state->model();
  const size_t number = WeightNumbers{model.graph, state->weight_numbers}.of(name);
  const engine::Weight &weight = model.graph.weights[number];
  const engine::HeldTensor floats =
      is_pretrained()
          ? pretrained_floats(state->decoder->files, weight)
          : in_type(model.cpu, weight, model.snapshot().weights[number], engine::DataType::FP32);
  const std::span<const float> values = floats.tensor.values();
  return {values.begin(), values.end()};
}

void Model::set_weights(const NamedWeights &weights) {
  if (state->decoder)
    state->expect_idle("set its weights");
  const WeightNumbers numbers{state->model().graph, state->weight_numbers};
  if (is_pretrained())
    return state->switch_to(with_values(state->adapter, state->model(), numbers, weights));
  state->drop_runners();
  set_described(*state->described, numbers, weights);
}

void Model::load_weights(const std::string &path, const std::string &format) {
  engine::Model &model = state->described_model("take other weights; use an adapter");
  state->expect_idle("load weights");
  state->drop_runners();
  model.load(path, engine::format_of(name_in_format(path, format)));
}

} // namespace nntr
