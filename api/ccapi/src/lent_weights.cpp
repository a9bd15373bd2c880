#include "api/ccapi/src/lent_weights.h"

namespace ccapi {
namespace {

size_t hash_of(std::span<const float> values) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char *>(values.data()), values.size_bytes()});
}

} // namespace

void LentWeights::Copy::fill(const std::vector<float> &weight) {
  values.assign(weight.begin(), weight.end()); // at the address that the program has
  hash = hash_of(values);
}

bool LentWeights::Copy::is_changed() const { return !values.empty() && hash_of(values) != hash; }

float *LentWeights::lend(nntr::Model &model, const std::string &name) {
  Copy &copy = copies[name];
  if (!copy.is_changed())
    copy.fill(model.weight(name));
  return copy.values.data();
}

void LentWeights::set(nntr::Model &model, const nntr::NamedWeights &weights) {
  model.set_weights(weights);
  for (const auto &[name, values] : weights)
    if (const auto lent = copies.find(name); lent != copies.end())
      lent->second.fill(model.weight(name));
}

void LentWeights::hand_back(nntr::Model &model) {
  nntr::NamedWeights changed;
  for (const auto &[name, copy] : copies)
    if (copy.is_changed())
      changed[name] = copy.values;
  if (!changed.empty())
    set(model, changed);
}

void LentWeights::refresh(nntr::Model &model) {
  for (auto &[name, copy] : copies)
    copy.fill(model.weight(name));
}

void LentWeights::keep_only(const std::vector<nntr::WeightSummary> &weights) {
  std::map<std::string, Copy> kept;
  for (const nntr::WeightSummary &weight : weights)
    kept.insert(copies.extract(weight.name));
  for (auto &[name, copy] : copies)
    orphans.push_back(std::move(copy));
  copies = std::move(kept);
}

} // namespace ccapi
