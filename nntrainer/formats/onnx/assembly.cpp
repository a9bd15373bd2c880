#include "nntrainer/formats/onnx/assembly.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/formats/onnx/sharing.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

size_t digest_of(const Term &weight) {
  if (!weight.numbers->origin.empty() && weight.numbers->derivation == 0)
    return identity_of(weight);
  weight.network->spend(weight.count());
  std::vector<float> values(weight.count());
  copy_as_floats(weight, values.data());
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float)});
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
  if (!draft.weights.empty() && draft.type != "constant" && !trains(draft))
    section.set("trainable", "false");
  return section;
}

std::array<size_t, 2> Assembly::take_bias_apart(size_t layer) {
  Draft product = network.drafts[layer];
  const Term bias = product.weights.back().second;
  product.weights.pop_back();
  product.settings.push_back({"disable_bias", "true"});
  const Sizes sizes =
      product.type == "fully_connected" ? Sizes{1, 1, bias.count()} : Sizes{bias.count(), 1, 1};

  const size_t first = network.drafts.size();
  network.drafts.push_back(std::move(product));
  network.drafts.push_back({"weight",
                            {Outlet{first}},
                            {{"dim", sizes_text(sizes)}, {"weight_name", "weight"}},
                            {{"weight", reshaped(bias, {sizes[0], sizes[1], sizes[2]})}}});
  network.drafts[layer] = {"add", {Outlet{first}, Outlet{first + 1}}};
  names[first] = namer.unique(names.at(layer) + ".product");
  names[first + 1] = namer.unique(names.at(layer) + ".bias");
  return {first, first + 1};
}

std::vector<size_t> Assembly::layers_for(const std::vector<Outlet> &ends) {
  const std::vector<bool> needed = needed_for(ends);
  name_layers(needed);
  std::vector<size_t> whole, layers;
  for (size_t layer = 0; layer < needed.size(); ++layer)
    if (needed[layer])
      whole.push_back(layer);
  const std::set<size_t> apart = with_bias_apart(network, whole);
  for (const size_t layer : whole) {
    if (apart.contains(layer))
      std::ranges::copy(take_bias_apart(layer), std::back_inserter(layers));
    layers.push_back(layer);
  }
  if (layers.size() > most_ini_layers)
    fail("the model needs more than {} layers", most_ini_layers);
  return layers;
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

Assembled Assembly::model(const std::vector<Output> &outputs, Weights weights) {
  std::vector<Outlet> ends;
  for (const auto &[name, outlet] : outputs) {
    // A model's outputs are the layers that nothing reads, in their order.
    const bool is_last = outputs.size() == 1 && outlet.output == 0;
    ends.push_back(is_last ? outlet : Outlet{network.drafts.size()});
    if (!is_last)
      network.drafts.push_back({"identity", {outlet}, {}, {}, name});
  }

  Assembled result;
  Description &description = result.model.description;
  Sharing sharing;
  std::vector<std::string> inputs;
  for (const size_t layer : layers_for(ends)) {
    const Draft &draft = network.drafts[layer];
    Section &section = description.layers.emplace_back(section_of(layer));
    if (draft.type == "input")
      inputs.push_back(section.name);
    if (const auto owner = sharing.owner_for(draft, section.name)) {
      section.set("shared_from", *owner);
      continue;
    }
    for (const auto &[name, weight] : draft.weights) {
      result.digest = hash_with(result.digest, digest_of(weight));
      if (weights == Weights::Included)
        result.model.weights.emplace_back(section.name + "." + name, tensor_of(weight));
    }
  }
  description.model.set("input_layers", join(inputs, ", "));
  result.warnings = sharing.warnings();
  return result;
}

} // namespace nntrainer::onnx
