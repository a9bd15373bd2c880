#include "nntrainer/formats/onnx/assembly.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/formats/onnx/terms/constants.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

bool have_same_weights(const Draft &a, const Draft &b) {
  return a.type == b.type &&
         std::ranges::equal(a.weights, b.weights, [](const auto &x, const auto &y) {
           return x.first == y.first && x.second.numbers->origin == y.second.numbers->origin &&
                  equal_values(x.second, y.second);
         });
}

/// A norm's weights have the shape of the axis that it works along.
std::string axis_of(const Draft &draft) {
  const auto axis = std::ranges::find(draft.settings, "axis", &Setting::key);
  return axis == draft.settings.end() ? "" : axis->value;
}

} // namespace

Assembly::Assembly(Network &network, const std::vector<Outlet> &ends) : network{network} {
  name_layers(needed_for(ends));
}

std::vector<bool> Assembly::needed_for(const std::vector<Outlet> &ends) const {
  std::vector<bool> needed(network.drafts.size());
  for (const Outlet &end : ends)
    needed[end.layer] = true;
  for (size_t layer = needed.size(); layer-- > 0;)
    if (needed[layer])
      for (const Outlet &input : network.drafts[layer].inputs)
        needed[input.layer] = true;
  return needed;
}

void Assembly::name_layers(const std::vector<bool> &needed) {
  for (size_t layer = 0; layer < needed.size(); ++layer)
    if (const Draft &draft = network.drafts[layer]; needed[layer] && !names.contains(layer))
      names[layer] = namer.unique(draft.name.empty() ? draft.type : draft.name);
}

std::optional<Outlet> Assembly::find(const std::string &name) const {
  for (const auto &[layer, own] : names)
    if (own == name)
      return Outlet{layer};
  return {};
}

std::vector<std::string_view> Assembly::layer_names() const {
  std::vector<std::string_view> all;
  all.reserve(names.size());
  for (const auto &[layer, name] : names)
    all.emplace_back(name);
  return all;
}

Section Assembly::section_of(size_t layer) const {
  const Draft &draft = network.drafts[layer];
  Section section{names.at(layer), {{"type", draft.type}}};
  std::vector<std::string> inputs;
  inputs.reserve(draft.inputs.size());
  for (const Outlet &input : draft.inputs)
    inputs.push_back(names.at(input.layer) +
                     (input.output ? fmt::format("({})", input.output) : ""));
  if (!inputs.empty())
    section.set("input_layers", join(inputs, ", "));
  section.settings.insert(section.settings.end(), draft.settings.begin(), draft.settings.end());
  return section;
}

std::optional<size_t> Assembly::owner_of_weights(size_t layer) {
  constexpr size_t most_comparisons = 16;
  const Draft &draft = network.drafts[layer];
  const Term &first = draft.weights[0].second;
  // Exporters merge equal initializers, such as the gammas of norms that have not been trained.
  if (first.numbers->origin.empty() || uniform_value(first))
    return {};
  auto [other, end] = owners.equal_range(first.numbers->origin);
  for (size_t i = 0; other != end && i < most_comparisons; ++other, ++i)
    if (const Draft &earlier = network.drafts[other->second];
        have_same_weights(earlier, draft) && axis_of(earlier) == axis_of(draft))
      return other->second;
  owners.emplace(first.numbers->origin, layer);
  return {};
}

HeldTensor Assembly::tensor_of(const Term &weight) {
  const Shape shape{std::vector<size_t>{weight.dims.begin(), weight.dims.end()}};
  const Numbers &numbers = *weight.numbers;
  bool is_row_major = true;
  for (size_t axis = 0; const int64_t stride : row_major_strides(weight.dims)) {
    is_row_major &= weight.dims[axis] == 1 || weight.strides[axis] == stride;
    ++axis;
  }
  // Training writes to a weight, so only one may have the memory that the file was read into.
  if (numbers.type == ElementType::Float && is_row_major && numbers.offset == 0 &&
      taken_memory.insert(numbers.data).second)
    return {{const_cast<std::byte *>(numbers.data), shape}, numbers.owner};
  network.spend(weight.count());
  HeldTensor held = HeldTensor::allocate(shape);
  copy_as_floats(weight, held.tensor.data());
  return held;
}

ImportedModel Assembly::model(const std::vector<Output> &outputs, Weights weights) {
  std::vector<Outlet> ends;
  for (const auto &[name, outlet] : outputs) {
    // A model's outputs are the layers that nothing reads, in their order.
    const bool is_last = outputs.size() == 1 && outlet.output == 0;
    ends.push_back(is_last ? outlet : Outlet{network.drafts.size()});
    if (!is_last)
      network.drafts.push_back({"identity", {outlet}, {}, {}, name});
  }
  const std::vector<bool> needed = needed_for(ends);
  if (std::ranges::count(needed, true) > std::ptrdiff_t{most_ini_layers})
    fail("the model needs more than {} layers", most_ini_layers);
  name_layers(needed);

  ImportedModel result;
  std::vector<std::string> inputs;
  for (size_t layer = 0; layer < needed.size(); ++layer) {
    if (!needed[layer])
      continue;
    const Draft &draft = network.drafts[layer];
    Section &section = result.description.layers.emplace_back(section_of(layer));
    if (draft.type == "input")
      inputs.push_back(section.name);
    if (const auto owner = draft.weights.empty() ? std::nullopt : owner_of_weights(layer))
      section.set("shared_from", names.at(*owner));
    else if (weights == Weights::Included)
      for (const auto &[name, weight] : draft.weights)
        result.weights.emplace_back(section.name + "." + name, tensor_of(weight));
  }
  result.description.model.set("input_layers", join(inputs, ", "));
  return result;
}

} // namespace nntrainer::onnx
