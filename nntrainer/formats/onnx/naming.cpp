#include "nntrainer/formats/onnx/naming.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini_loader.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

constexpr size_t longest_wish = 200;

/// "layer1.0.conv1" from "/layer1/layer1.0/conv1/Conv", and with `with_op` "layer1.0.conv1.Conv".
/// Where nodes have no such paths, their outputs have the better names.
std::string name_of_node(const Node &node, bool with_op) {
  if (!node.name.starts_with('/'))
    return node.outputs[0].substr(0, longest_wish);
  std::vector<std::string_view> parts =
      split(std::string_view{node.name}.substr(1, longest_wish), '/');
  if (!with_op && parts.size() > 1)
    parts.pop_back();
  for (size_t i = parts.size() - 1; i-- > 0;)
    if (parts[i + 1].starts_with(std::string{parts[i]} + '.'))
      parts.erase(parts.begin() + i);
  return join(parts, ".");
}

/// "fc" from a weight that stems from "fc.weight" or "fc.bias".
std::string module_of(const Draft &draft) {
  for (const auto &[name, weight] : draft.weights)
    for (const std::string_view ending : {".weight", ".bias", "_weight", "_bias"})
      if (const std::string &origin = weight.numbers->origin; origin.ends_with(ending))
        return origin.substr(0, origin.size() - ending.size());
  return "";
}

bool is_module(const Draft &draft) {
  return !draft.weights.empty() && draft.type != "weight" && draft.type != "constant";
}

} // namespace

void name_drafts(std::span<Draft> drafts, const Node &node) {
  const bool has_module = std::ranges::any_of(drafts, is_module);
  const std::string own = name_of_node(node, !has_module);
  for (Draft &draft : drafts) {
    if (!draft.name.empty())
      continue;
    if (is_module(draft))
      draft.name = module_of(draft).empty() ? own : module_of(draft);
    else if (draft.type == "weight")
      draft.name = draft.weights[0].second.numbers->origin;
    else
      draft.name = !has_module && &draft == &drafts.back() ? own : own + "." + draft.type;
  }
}

std::string LayerNamer::unique(std::string_view wish) {
  std::string base = lower_case(wish.substr(0, longest_wish));
  std::ranges::replace_if(
      base, [](char c) { return ini::name_characters.find(c) == std::string_view::npos; }, '_');
  base.erase(0, base.find_first_not_of(ini::name_punctuation));
  if (base.empty() || ini::is_reserved(base))
    base += "layer";
  std::string name = base;
  while (uses.contains(name))
    name = fmt::format("{}_{}", base, ++uses[base]);
  uses[name] = 1;
  return name;
}

} // namespace nntrainer::onnx
