#include "nntrainer/models/transfer/feature_cache.h"

#include "nntrainer/graph/paging.h"
#include "nntrainer/graph/rewiring.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/budget.h"
#include "nntrainer/models/transfer/frozen_front.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// The features and then the labels of each sample, in memory.
class Features final : public Dataset {
public:
  Features(std::shared_ptr<const Dataset> source, const SampleFormat &format)
      : source{std::move(source)} {
    for (const auto *group : {&format.inputs, &format.labels})
      for (const Field &field : *group)
        fields.push_back(HeldTensor::allocate(field.shape.with(0, size())));
  }

  /// Where some samples of a field are kept.
  Tensor rows(size_t field, size_t first, size_t count) const {
    return fields[field].tensor.slice(0, first, count);
  }

  size_t size() const override { return source->size(); }
  bool has_labels() const override { return true; }
  std::string place(size_t index) const override { return source->place(index); }

  void read(size_t index, std::span<float *const> into) const override {
    for (size_t field = 0; field < fields.size(); ++field)
      std::ranges::copy(rows(field, index, 1).values(), into[field]);
  }

private:
  std::shared_ptr<const Dataset> source;
  std::vector<HeldTensor> fields;
};

/// Of a store that goes by the whole model's weights, the entries of a part's.
TensorStore share_of(const Model &part, const Model &whole, const TensorStore &store) {
  std::map<std::string, size_t> numbers;
  for (const Weight &weight : whole.graph.weights)
    numbers.emplace(weight.name(), numbers.size());
  TensorStore share;
  for (const Weight &weight : part.graph.weights)
    share.push_back(store[numbers.at(weight.name())]);
  return share;
}

/// A model on the whole one's weights, which has `taken` bytes less of any memory limit. It is null
/// if it cannot run in the rest.
std::unique_ptr<Model> part_of(Model &whole, Description description, size_t taken, bool trains) {
  Environment environment = whole.environment;
  environment.warn = [](const std::string &) {}; // the whole model has given them all
  size_t &limit = environment.memory_limit;
  if (limit > 0 && limit <= taken)
    return nullptr;
  limit -= limit > 0 ? taken : 0;

  auto part = std::make_unique<Model>(std::move(description), environment);
  part->share_profiler_of(whole);
  part->adopt(
      {.weights = share_of(*part, whole, whole.snapshot().weights), .training = TrainingState{}});
  part->has_trained = trains;
  const auto fits = [&](bool training) { return footprint_of(*part, training).bytes() <= limit; };
  return limit == 0 || (fits(false) && (!trains || fits(true))) ? std::move(part) : nullptr;
}

/// The bytes of the weights that stay in memory while only the head runs.
size_t idle_bytes(const Model &whole, const Description &head) {
  LayerNames in_head;
  for (const Section &layer : head.layers)
    in_head.insert(layer.name);
  size_t bytes = 0;
  for (size_t index = 0; const Weight &weight : whole.graph.weights)
    if (!whole.is_in_file(index++) && !in_head.contains(weight.layer))
      bytes += resting_bytes(weight);
  return bytes;
}

void share_optimizer_state(Model &head, Model &whole) {
  if (const auto &optimization = whole.settings.optimization)
    for (std::string_view name : optimization->optimizer->state_names()) {
      TensorStore &store = whole.snapshot().training->optimizer[std::string{name}];
      zero_missing(store, whole.graph);
      head.snapshot().training->optimizer.emplace(name, share_of(head, whole, store));
    }
}

std::nullptr_t do_without(const Model &whole, size_t bytes) {
  const bool is_limited = whole.environment.memory_limit > 0;
  whole.environment.warn(fmt::format(
      "the frozen layers run at every step, since their features would take {}K, {}",
      divide_up(bytes, 1024),
      is_limited ? "for which the memory limit leaves no room"
                 : fmt::format("and more than {}M are kept only under a memory limit that has room",
                               FeatureCache::default_bytes >> 20)));
  return nullptr;
}

} // namespace

std::unique_ptr<FeatureCache> FeatureCache::of(Model &whole, size_t samples) {
  const std::optional<FrozenFront> parts = split_frozen_front(whole);
  if (!parts)
    return nullptr;
  const SampleFormat labels{.labels = whole.sample_format().labels};
  size_t values = parts->values;
  for (const Field &label : labels.labels)
    values += label.shape.elements();
  const size_t bytes = samples * values * sizeof(float);
  if (whole.environment.memory_limit == 0 && bytes > default_bytes)
    return do_without(whole, bytes);

  // From here on no step replaces a tensor, so the parts can share them.
  widen_trained(whole.cpu, whole.graph, whole.snapshot().weights);
  auto head = part_of(whole, parts->head, bytes + idle_bytes(whole, parts->head), true);
  if (!head)
    return do_without(whole, bytes);
  const Footprint of_head = footprint_of(*head, true);
  const size_t beside_front = bytes + of_head.weights + of_head.optimizer +
                              BatchLoader::planned_bytes(labels, whole.graph.batch_size);
  auto front = part_of(whole, parts->front, beside_front, false);
  if (!front)
    return do_without(whole, bytes);

  share_optimizer_state(*head, whole);
  return std::unique_ptr<FeatureCache>{new FeatureCache{whole, std::move(front), std::move(head)}};
}

bool FeatureCache::replace(std::shared_ptr<const Dataset> &train,
                           std::shared_ptr<const Dataset> &valid, FunctionRef<bool()> should_stop) {
  const auto of_train = features_of(train, should_stop);
  const auto of_valid = of_train && valid ? features_of(valid, should_stop) : nullptr;
  // The head's share of a memory limit has no room for the front's workspaces or its file's pages.
  std::ranges::for_each(front_model->snapshot().weights, release);
  front_model.reset();
  if (!of_train || (valid && !of_valid))
    return false;
  train = of_train;
  valid = of_valid;
  return true;
}

std::shared_ptr<const Dataset> FeatureCache::features_of(std::shared_ptr<const Dataset> data,
                                                         FunctionRef<bool()> should_stop) {
  Model &front = *front_model;
  const Budget budget = budget_for(front, false);
  Executor executor{*budget.graph, budget.options, budget.load(front.cpu, front.snapshot().weights),
                    front.cpu, front.profiler()};
  BatchLoader loader{*data, whole.sample_format(), budget.graph->batch_size};
  auto features = std::make_shared<Features>(std::move(data), head().sample_format());

  loader.start(std::nullopt);
  for (size_t first = 0; const Batch *batch = loader.next(); first += batch->size) {
    if (should_stop())
      return nullptr;
    executor.forward(batch->inputs, {}, Random{0});
    size_t field = 0;
    for (const Terminal &output : budget.graph->outputs) {
      const Tensor rows = features->rows(field++, first, batch->size);
      ops::copy(front.cpu, executor.result(output), rows);
      // An attention mask may well hold minus infinity, but data may not.
      if (!ops::is_finite(front.cpu, rows)) {
        whole.environment.warn(
            "the frozen layers run at every step, since some of their features are not finite");
        return nullptr;
      }
    }
    for (const Tensor &label : batch->labels)
      ops::copy(front.cpu, label, features->rows(field++, first, batch->size));
  }
  return features;
}

} // namespace nntrainer
