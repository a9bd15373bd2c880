#include "nntrainer/models/redescription.h"

#include "nntrainer/models/transfer/splicing.h"

namespace nntrainer {
namespace {

/// For each weight of `next`, its number in `old`, or `none`.
std::vector<size_t> old_numbers(const Graph &old, const Graph &next) {
  std::map<std::string, size_t> by_name;
  for (const Weight &weight : old.weights)
    by_name.emplace(weight.name(), by_name.size());
  std::vector<size_t> numbers;
  for (const Weight &weight : next.weights) {
    const auto found = by_name.find(weight.name());
    const size_t number = numbers.emplace_back(found == by_name.end() ? none : found->second);
    if (number != none && old.weights[number].spec.shape != weight.spec.shape)
      fail("{} {} would become {}, but what the model has learned is {}",
           next.nodes[weight.users.front()].place, weight.name(), weight.spec.shape.text(),
           old.weights[number].spec.shape.text());
  }
  return numbers;
}

} // namespace

std::unique_ptr<Model> redescribed(Model &model, Description description) {
  auto next = with_trained_backbones(std::move(description), {}, model.environment);
  if (!model.has_weights())
    return next;

  const std::vector<size_t> numbers = old_numbers(model.graph, next->graph);
  const auto renumbered = [&](const TensorStore &old, TensorStore store = {}) {
    store.resize(numbers.size());
    for (size_t index = 0; index < numbers.size(); ++index)
      if (numbers[index] < old.size())
        store[index] = old[numbers[index]];
    return store;
  };
  Snapshot snapshot = model.snapshot();
  snapshot.weights =
      renumbered(snapshot.weights, next->has_weights() ? next->snapshot().weights : TensorStore{});
  if (snapshot.training)
    for (auto &[name, store] : snapshot.training->optimizer)
      store = renumbered(store);
  next->adopt(std::move(snapshot));
  next->has_trained = model.has_trained;
  next->untrained_layer = model.untrained_layer;
  return next;
}

} // namespace nntrainer
