#include "api/ccapi/src/network.h"

#include <cmath>

namespace ml::train {

using ccapi::Network;

namespace {

nntr::Settings run_settings(const PropertyList &values, const Network &network) {
  nntr::Settings given = ccapi::parse(values), settings;
  for (const char *key :
       {"batch_size", "epochs", "save_path", "save_best_path", "continue_train",
        "accumulation_steps", "early_stopping_patience", "early_stopping_min_delta",
        "memory_optimization", "fsu", "fsu_path", "fsu_lookahead"})
    if (auto value = ccapi::take(given, key))
      settings[key] = *value;
  for (const char *key : {"model_tensor_type", "tensor_format"})
    if (ccapi::take(given, key))
      network.warn(fmt::format("{} is ignored: it counts when the model is compiled", key));
  ccapi::refuse_rest(given, "a run",
                     "batch_size, epochs, save_path, save_best_path, continue_train and the like; "
                     "set the others on the model");
  return settings;
}

nntr::Data data_of(const std::shared_ptr<Dataset> &dataset, size_t inputs) {
  if (!dataset)
    return {};
  const Dataset::State &source = Dataset::State::of(*dataset);
  if (!source.generator && source.path.empty())
    ccapi::refuse("a data set has neither a path nor a generator");
  if (!source.generator)
    return {.paths = {source.path}};

  return {.generator = [dataset, &source, inputs, pointers = std::vector<float *>{}](
                           std::span<const std::span<float>> fields) mutable {
    pointers.assign(fields.size() + 1, nullptr); // `label` is readable even without labels
    std::ranges::transform(fields, pointers.begin(), &std::span<float>::data);
    bool last = false;
    if (const int status =
            source.generator(pointers.data(), &pointers[inputs], &last, source.user_data))
      throw std::runtime_error{fmt::format("the data callback failed: it returned {}", status)};
    return !last;
  }};
}

/// One call of `train`. A change to the model within a callback, such as a new learning rate, needs
/// a new model, so the run is ended after that epoch and goes on in another.
class Run {
public:
  Run(Network &network, std::function<bool()> stop, std::function<void()> on_epoch)
      : network{network}, model{network.ready("train it")}, stop{std::move(stop)},
        on_epoch{std::move(on_epoch)} {
    network.is_training = true;
    network.is_cancelled = false;
    network.training = network.validation = network.test = {};
  }
  Run(const Run &) = delete;
  ~Run() { network.is_training = false; }

  void finish() {
    try {
      while (!train() && !network.is_cancelled)
        network.rebuild({{"continue_train", "true"}});
    } catch (...) {
      network.lent.refresh(model);
      throw;
    }
    network.lent.refresh(model);
  }

private:
  struct Changed {};

  /// False if it has to go on under a changed description.
  bool train() {
    const nntr::Summary &summary = network.summary("train it");
    batch_size = summary.batch_size;
    datasets = network.blueprint.datasets;
    epochs = epochs_setting();
    const auto data = [&](size_t mode) {
      return data_of(network.blueprint.datasets[mode], summary.inputs.size());
    };
    try {
      const nntr::TrainReport report =
          model.train({.train = data(0),
                       .valid = data(1),
                       .test = data(2),
                       .on_step = [&](const nntr::StepReport &step) { note(step); },
                       .on_epoch = [&](const nntr::EpochReport &epoch) { note(epoch); },
                       .should_stop = [&] { return should_stop(); }});
      network.training.epoch_idx = static_cast<int>(report.epochs_done);
      if (report.test)
        network.test = stats_of(*report.test);
      return true;
    } catch (const Changed &) {
      return false;
    }
  }

  /// The program sees the weights as they are, and what it writes there counts.
  void call_back(const std::function<void()> &callback) {
    network.lent.refresh(model);
    callback();
    network.lent.hand_back(model);
  }

  bool should_stop() {
    bool wants_to = false;
    if (stop)
      call_back([&] { wants_to = stop(); });
    return wants_to || network.is_cancelled;
  }

  void note(const nntr::StepReport &step) {
    const double sum = step.loss * step.samples_done;
    network.last_loss = (sum - loss_sum) / (step.samples_done - samples);
    loss_sum = sum;
    samples = step.samples_done;
  }

  void note(const nntr::EpochReport &epoch) {
    loss_sum = samples = 0;
    network.training.epoch_idx = static_cast<int>(epoch.epoch);
    network.training.max_epoch = static_cast<int>(epoch.epochs);
    network.training = stats_of({.loss = epoch.train.loss, .samples = epoch.train.samples});
    if (epoch.valid)
      network.validation = stats_of(*epoch.valid);
    if (on_epoch)
      call_back(on_epoch);
    const bool goes_on = epoch.epoch < epoch.epochs || epochs_setting() != epochs;
    if (goes_on && (network.is_outdated() || network.blueprint.datasets != datasets))
      throw Changed{};
  }

  std::string epochs_setting() const {
    return nntr::Settings{network.blueprint.settings}["epochs"];
  }

  RunStats stats_of(const nntr::Metrics &metrics) const {
    const double accuracy = metrics.accuracy.value_or(0);
    return {.accuracy = static_cast<float>(100 * accuracy),
            .loss = static_cast<float>(metrics.loss),
            .num_iterations = static_cast<int>((metrics.samples + batch_size - 1) / batch_size),
            .max_epoch = network.training.max_epoch,
            .epoch_idx = network.training.epoch_idx,
            .num_correct_predictions =
                static_cast<unsigned int>(std::lround(accuracy * metrics.samples))};
  }

  Network &network;
  nntr::Model &model;
  std::function<bool()> stop;
  std::function<void()> on_epoch;
  /// As they were when this part of the run began.
  decltype(ccapi::Blueprint::datasets) datasets;
  std::string epochs;
  size_t batch_size = 1;
  /// So far in this epoch.
  size_t samples = 0;
  double loss_sum = 0;
};

} // namespace

int Model::train(const PropertyList &values, const std::function<bool(void *)> &stop,
                 void *stop_user_data, const std::function<void(void *)> &on_epoch,
                 void *epoch_user_data) {
  if (state->is_training)
    return state->report(ML_ERROR_NOT_SUPPORTED, "the model is training already");
  const nntr::Settings settings = run_settings(values, *state);
  if (const char *lack = !getInitialized()                       ? "is not initialized"
                         : state->is_for_inference               ? "was compiled for inference"
                         : !state->blueprint.has_training_data() ? "has no training set"
                                                                 : nullptr)
    return state->report(ML_ERROR_INVALID_PARAMETER,
                         fmt::format("the model {}, so it cannot train", lack));
  state->set(settings); // and takes in what has changed since the last run
  if (!state->summary("train it").training_bytes)
    return state->report(ML_ERROR_INVALID_PARAMETER, "training needs a loss and an optimizer");

  Run{*state, stop ? [&] { return stop(stop_user_data); } : std::function<bool()>{},
      on_epoch ? [&] { on_epoch(epoch_user_data); } : std::function<void()>{}}
      .finish();
  return ML_ERROR_NONE;
}

float Model::getLoss() { return state->last_loss; }
RunStats Model::getTrainingStats() { return state->training; }
RunStats Model::getValidStats() { return state->validation; }
RunStats Model::getTestStats() { return state->test; }
unsigned int Model::getCurrentEpoch() {
  return getInitialized() ? state->initialized("count its epochs").epochs_done() : 0;
}

} // namespace ml::train
