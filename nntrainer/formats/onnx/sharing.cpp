#include "nntrainer/formats/onnx/sharing.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/onnx/terms/constants.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

using Weight = std::pair<std::string, Term>;

bool is_bias(const std::string &name) { return name == "beta" || name.find("bias") != name.npos; }
bool is_statistic(const Weight &weight) { return weight.first.starts_with("moving_"); }
bool has_origin(const Weight &weight) { return !weight.second.numbers->origin.empty(); }

bool may_train(const Weight &weight) {
  const Term &x = weight.second;
  if (is_statistic(weight) || !is_float(x.type) || x.numbers->source == Source::Fixed)
    return false;
  // Some exporters write all weights into nodes, but PyTorch only the ones and zeros of a norm.
  return x.numbers->source != Source::Literal || !uniform_value(x);
}

/// Alike for the layers that may share weights. A norm's have the shape of its axis.
std::string kind_of(const Draft &draft) {
  const auto axis = std::ranges::find(draft.settings, "axis", &Setting::key);
  return draft.type == "unembedding"
             ? "embedding"
             : draft.type + (axis == draft.settings.end() ? "" : axis->value);
}

bool is_same(const Weight &a, const Weight &b) {
  const Numbers &left = *a.second.numbers, &right = *b.second.numbers;
  return a.first == b.first && left.origin == right.origin &&
         (left.parameter == right.parameter || left.may_be_copy || right.may_be_copy) &&
         (!has_origin(a) || identity_of(a.second) == identity_of(b.second)) &&
         equal_values(a.second, b.second);
}

/// Untrained norms and biases are all equal, so that equal values then say nothing.
bool is_recognisable(const Draft &draft) {
  return std::ranges::any_of(draft.weights, [](const Weight &weight) {
    return has_origin(weight) &&
           (!weight.second.numbers->may_be_copy || !uniform_value(weight.second));
  });
}

std::string some_of(std::vector<std::string> names) {
  constexpr size_t most_names = 4;
  const size_t count = names.size();
  names.resize(std::min(count, most_names));
  return join(names, ", ") +
         (count > most_names ? fmt::format(" and {} more", count - most_names) : "");
}

} // namespace

void trace_parameters(std::span<Draft> drafts, const Node &node) {
  if (!node.parameters)
    return;
  for (Draft &draft : drafts)
    for (auto &[name, weight] : draft.weights) {
      std::vector<std::string> candidates;
      for (const std::string &parameter : *node.parameters)
        if (draft.type == "weight"
                ? node.parameters->size() == 1
                : draft.type != "constant" && is_bias(parameter) == is_bias(name))
          candidates.push_back(parameter);
      weight.numbers->parameter = join(candidates, " ").substr(0, 400);
      weight.numbers->may_be_copy = candidates.empty();
    }
}

bool trains(const Draft &draft) {
  return draft.type != "constant" && std::ranges::any_of(draft.weights, may_train);
}

std::set<size_t> with_bias_apart(const Network &network, const std::vector<size_t> &layers) {
  std::set<size_t> apart;
  std::map<std::tuple<std::string, size_t, std::string>, std::vector<size_t>> by_weight;
  for (const size_t layer : layers) {
    const Draft &draft = network.drafts[layer];
    if (draft.type != "fully_connected" && !draft.type.starts_with("conv2d"))
      continue;
    const Weight &first = draft.weights[0];
    if (!may_train(first) && may_train(draft.weights.back()))
      apart.insert(layer);
    else if (has_origin(first) && !first.second.numbers->may_be_copy)
      by_weight[{draft.type, identity_of(first.second), first.second.numbers->parameter}].push_back(
          layer);
  }
  for (const auto &[weight, readers] : by_weight) {
    const auto differ = [&](size_t a, size_t b) {
      return !std::ranges::equal(network.drafts[a].weights, network.drafts[b].weights, is_same);
    };
    if (std::ranges::adjacent_find(readers, differ) != readers.end())
      for (const size_t layer : readers)
        if (network.drafts[layer].weights.size() == 2)
          apart.insert(layer);
  }
  return apart;
}

std::optional<std::string> Sharing::owner_for(const Draft &draft, const std::string &name) {
  constexpr size_t most_comparisons = 64;
  if (is_recognisable(draft)) {
    const size_t key = identity_of(std::ranges::find_if(draft.weights, has_origin)->second);
    auto [other, end] = owners.equal_range(key);
    for (size_t i = 0; other != end && i < most_comparisons; ++other, ++i)
      if (const Owner &owner = other->second;
          kind_of(*owner.draft) == kind_of(draft) &&
          std::ranges::equal(owner.draft->weights, draft.weights, is_same)) {
        if (trains(draft))
          ties.push_back(fmt::format("{} with {}", name, owner.name));
        return owner.name;
      }
    owners.emplace(key, Owner{&draft, name});
  }
  if (trains(draft))
    count_uses(draft);
  return {};
}

void Sharing::count_uses(const Draft &draft) {
  for (const Weight &weight : draft.weights) {
    if (!has_origin(weight) || !may_train(weight))
      continue;
    const Numbers &numbers = *weight.second.numbers;
    Use &use = uses[{numbers.origin, numbers.parameter}];
    use.values += weight.second.count();
    const bool starts_alike = !use.starts.emplace(numbers.derivation, numbers.offset).second;
    if (use.last && use.last != &draft && (starts_alike || use.values > numbers.origin_count))
      copied.insert(fmt::format("\"{}\"", numbers.origin));
    use.last = &draft;
  }
}

std::vector<std::string> Sharing::warnings() const {
  std::vector<std::string> all;
  if (!ties.empty())
    all.push_back("layers that read the same initializers share their weights: " + some_of(ties));
  if (!copied.empty())
    all.push_back("several layers each train a copy of their own of " +
                  some_of({copied.begin(), copied.end()}));
  return all;
}

} // namespace nntrainer::onnx
