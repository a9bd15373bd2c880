#include "api/ccapi/src/lent_weights.h"

#include <cstring>

namespace ccapi {

void LentWeights::Copy::fill(const std::vector<float> &weight) {
  values.assign(weight.begin(), weight.end()); // at the address that the program has
  known = weight;
}

bool LentWeights::Copy::is_changed() const {
  return !values.empty() &&
         std::memcmp(values.data(), known.data(), values.size() * sizeof(float)) != 0;
}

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
  for (const auto &[name, copy] : copies) {
    if (!copy.is_changed())
      continue;
    std::vector<float> weight = model.weight(name); // which may have moved on
    for (size_t i = 0; i < weight.size(); ++i)
      if (copy.values[i] != copy.known[i])
        weight[i] = copy.values[i];
    set(model, {{name, weight}});
  }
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
