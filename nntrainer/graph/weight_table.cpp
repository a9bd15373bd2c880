#include "nntrainer/graph/weight_table.h"

#include <utility>

namespace nntrainer {

void WeightTable::announce(const Section &section, const std::string &shared_from,
                           WeightType type) {
  entries[section.name] = {shared_from, type};
}

std::string WeightTable::owner_of(const Section &section) const {
  std::string name = section.name;
  for (size_t links = 0; links <= entries.size(); ++links) {
    const auto found = entries.find(name);
    if (found == entries.end()) {
      std::vector<std::string_view> names;
      names.reserve(entries.size());
      for (const auto &entry : entries)
        names.emplace_back(entry.first);
      fail("shared_from: there is no layer \"{}\"{}", name, did_you_mean(name, names));
    }
    if (found->second.shared_from.empty() || found->second.shared_from == name)
      return name;
    name = found->second.shared_from;
  }
  fail("shared_from leads in a circle; one of the layers must own the weights");
}

std::vector<size_t> WeightTable::add(size_t node, const LayerSection &layer,
                                     const LayerSpec &spec) {
  const std::string owner = owner_of(layer.section);
  // The other layers of a long chain then find their owner at once.
  for (std::string name = layer.section.name; name != owner;)
    name = std::exchange(entries.at(name).shared_from, owner);
  Entry &entry = entries.at(owner);
  if (!entry.weights) {
    entry.first_user = layer.section.name;
    entry.weights.emplace();
    for (Slot slot : spec.weights) {
      entry.weights->push_back(weights.size());
      weights.push_back({.layer = owner,
                         .spec = spec[slot].weight,
                         .wanted = entry.type,
                         .type = spec[slot].type});
    }
  }
  if (entry.weights->size() != spec.weights.size())
    fail("shared_from: this layer has {}, but {} has {}", count_of(spec.weights.size(), "weight"),
         entry.first_user, entry.weights->size());

  for (size_t i = 0; i < spec.weights.size(); ++i) {
    const WeightSpec &declared = spec[spec.weights[i]].weight;
    Weight &weight = weights[(*entry.weights)[i]];
    if (declared.shape != weight.spec.shape)
      fail("shared_from: {} is {} here, but {} in {}", declared.name, declared.shape.text(),
           weight.spec.shape.text(), entry.first_user);
    const bool are_tables = declared.is_table() && weight.spec.is_table();
    const bool is_multiplied = declared.is_multiplied() || weight.spec.is_multiplied();
    if (declared.use != weight.spec.use && !are_tables && weight.type != DataType::FP32)
      fail("shared_from: {} reads {} in another way, so they can share it only as fp32",
           entry.first_user, declared.name);
    if (layer.section.name == owner)
      weight.spec = declared;
    if (are_tables && is_multiplied)
      weight.spec.use = WeightUse::Table;
    weight.trains |= layer.options.trainable && declared.role == WeightRole::Trained &&
                     !is_quantized(weight.type);
    weight.clip_norm = std::max(weight.clip_norm, layer.options.clip_grad_by_norm);
    weight.users.push_back(node);
  }
  return *entry.weights;
}

} // namespace nntrainer
