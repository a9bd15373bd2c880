#include "nntrainer/models/trainer.h"

#include "nntrainer/base/output_claim.h"
#include "nntrainer/models/inference.h"
#include "nntrainer/models/resume.h"
#include "nntrainer/models/training_step.h"
#include "nntrainer/models/transfer/feature_cache.h"
#include "nntrainer/models/weight_files.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace nntrainer {
namespace {

/// Classes keep their numbers for good, while columns are known by their latest names.
void learn_names(Snapshot &snapshot, const Dataset &data) {
  if (snapshot.class_names.empty())
    snapshot.class_names = data.class_names();
  std::vector<ColumnNames> columns = data.column_names();
  snapshot.column_names.resize(std::max(snapshot.column_names.size(), columns.size()));
  for (size_t field = 0; field < columns.size(); ++field)
    if (!columns[field].empty())
      snapshot.column_names[field] = std::move(columns[field]);
}

class Trainer {
public:
  Trainer(Model &model, const TrainingJob &job)
      : model{model}, settings{model.settings}, job{job} {}

  TrainingResult run() {
    prepare();
    if (progress().epochs >= job.epochs) {
      warn(fmt::format("nothing to train: {} done, and the last epoch is {}",
                       count_of(progress().epochs, "epoch"), job.epochs));
      save(job.out);
      if (job.resume && !job.out.empty()) // a kill may have come between the two
        save(settings.save_path);
    }
    while (progress().epochs < job.epochs && !has_stalled() && !result.interrupted)
      run_epoch();
    drop_training_data();

    if (test_data && !result.interrupted) {
      result.test = evaluate(model, *test_data, nullptr, job.should_stop);
      result.interrupted = !result.test;
      if (result.test && note_if_best(*result.test))
        save(settings.save_best_path);
    }
    result.epochs = progress().epochs;
    result.stopped_early = has_stalled() && result.epochs < job.epochs;
    return result;
  }

private:
  /// Finds all that can be wrong with the files before any time goes into training.
  void prepare() {
    if (const std::string lack = model.lacks_for_training(); !lack.empty())
      fail("{}", lack);
    budget_for(model, true);
    if (!job.out.empty()) {
      format_of(job.out);
      claim.emplace(job.out);
    }
    for (const std::string &path : {job.out, settings.save_path, settings.save_best_path})
      if (!path.empty())
        check_writable(model, path, checkpoint_format(path));
    warn_of_quantized_weights();

    choose_starting_point(model, job.resume, job.out);
    model.has_trained = true;
    model.untrained_layer.clear();

    train_data = job.train_set ? job.train_set : open(job.train, settings.train_path);
    if (!train_data)
      fail("{} there is no training data: give some, or name it in [train_set]",
           model.description.model.place());
    learn_names(model.snapshot(), *train_data);
    valid_data = job.valid_set ? job.valid_set : open(job.valid, settings.valid_path);
    test_data = open(job.test, settings.test_path);
    for (const Dataset *data : {valid_data.get(), test_data.get()})
      if (data) {
        budget_for(model, false);
        if (!data->is_stream())
          read_through(*data);
      }
    if (!settings.save_best_path.empty() && !valid_data && !test_data)
      warn("save_best_path is not written, as there is no validation or test data");

    if (train_data->is_stream()) {
      progress().score = {}; // it cannot seek to where a run was stopped
    } else if (progress().score.samples > 0 && progress().data_size != train_data->size()) {
      warn(fmt::format("the training data had {} and now has {}, so epoch {} starts again",
                       count_of(progress().data_size, "sample"), train_data->size(),
                       progress().epochs + 1));
      progress().score = {};
    }
    progress().data_size = train_data->size();
  }

  void warn_of_quantized_weights() const {
    const auto is_frozen_by_type = [&](const Weight &weight) {
      return is_quantized(weight.type) && weight.spec.role == WeightRole::Trained &&
             model.graph.nodes[weight.users.front()].trainable;
    };
    const auto &weights = model.graph.weights;
    if (const auto first = std::ranges::find_if(weights, is_frozen_by_type); first != weights.end())
      warn(
          fmt::format("quantised weights such as {} do not train; give a layer weight_dtype = fp32 "
                      "or lora_rank to train it, or trainable = false to say so",
                      first->name()));
  }

  std::shared_ptr<const Dataset> open(const DataSource &given, const std::string &named) const {
    if (given.empty() && named.empty())
      return nullptr;
    return model.open_data(given.empty() ? DataSource{{named}, given.label_column} : given, true);
  }

  void read_through(const Dataset &data) const {
    BatchLoader loader{data, model.sample_format(), model.graph.batch_size};
    loader.start(std::nullopt);
    while (loader.next() && !should_stop()) {
    }
  }

  /// Before a run's first epoch, it puts the frozen layers' features in the place of the data, if
  /// they can be kept. False if it was stopped.
  bool cache_features() {
    if (std::exchange(has_tried_caching, true) || train_data->is_stream() ||
        (valid_data && valid_data->is_stream()))
      return true;
    cache = FeatureCache::of(model, train_data->size() + (valid_data ? valid_data->size() : 0));
    bool is_stopped = false;
    if (cache &&
        !cache->replace(train_data, valid_data, [&] { return is_stopped = should_stop(); }))
      cache.reset();
    return !is_stopped;
  }

  /// Testing runs the whole model, which may need the features' memory.
  void drop_training_data() {
    train_data.reset();
    valid_data.reset();
    cache.reset();
  }

  /// What takes the training and the validation data.
  Model &learner() { return cache ? cache->head() : model; }

  void run_epoch() {
    const auto start = Profiler::Clock::now();
    std::optional<Score> valid;
    result.interrupted = !cache_features() || !train_on_the_rest();
    check_weights();
    if (valid_data && !result.interrupted) {
      valid = evaluate(learner(), *valid_data, nullptr, job.should_stop);
      result.interrupted = !valid;
    }
    if (result.interrupted)
      return save_checkpoints();
    if (valid && !std::isfinite(valid->loss()))
      fail_diverged(model, progress(), "the validation loss is NaN or infinite");
    const double seconds = seconds_between(start, Profiler::Clock::now());

    const Score trained = std::exchange(progress().score, {});
    ++progress().epochs;
    note_for_early_stopping(valid.value_or(trained).loss());
    if (valid && note_if_best(*valid))
      save(settings.save_best_path);
    save_checkpoints();
    if (job.on_epoch)
      job.on_epoch(progress().epochs, trained, valid, seconds);
  }

  /// False if it was stopped. The arena is freed on return, before validation needs its own.
  bool train_on_the_rest() {
    Snapshot &snapshot = learner().snapshot();
    TrainingStep step{learner(), snapshot.weights, *snapshot.training, progress()};
    BatchLoader loader{*train_data, learner().sample_format(), model.graph.batch_size};
    loader.start(Random{progress().seed}.fork("shuffle").fork(progress().epochs),
                 progress().score.samples);

    for (size_t waiting = 0; const Batch *batch = loader.next();) {
      if (waiting == 0 && should_stop())
        return false;
      if (++waiting == settings.accumulation_steps || batch->is_last)
        waiting = 0;
      step.run(*batch, waiting == 0);
      if (job.on_batch)
        job.on_batch(progress(), *batch);
      if (waiting == 0)
        checkpoint_if_due();
    }
    return true;
  }

  void checkpoint_if_due() {
    constexpr double interval = 60;
    if (!job.checkpoint || seconds_between(last_checkpoint, Profiler::Clock::now()) < interval)
      return;
    check_weights();
    job.checkpoint();
    last_checkpoint = Profiler::Clock::now();
  }

  /// The last update has met no loss yet, and a moving average never does.
  void check_weights() {
    for (size_t index = 0; const Weight &weight : model.graph.weights)
      if (const Tensor &values = model.snapshot().weights[index++].tensor;
          (weight.trains || weight.spec.role == WeightRole::State) &&
          values.type() == DataType::FP32 && !ops::is_finite(model.cpu, values))
        fail_diverged(model, progress(), weight.name() + " is NaN or infinite");
  }

  void note_for_early_stopping(double loss) {
    ++progress().stale_epochs;
    if (loss < progress().lowest_loss - settings.early_stopping_min_delta) {
      progress().lowest_loss = loss;
      progress().stale_epochs = 0;
    }
  }

  bool has_stalled() {
    return settings.early_stopping_patience > 0 &&
           progress().stale_epochs >= settings.early_stopping_patience;
  }

  bool note_if_best(const Score &score) {
    const double accuracy = score.accuracy().value_or(0);
    if (std::pair{accuracy, -score.loss()} <=
        std::pair{progress().best_accuracy, -progress().best_loss})
      return false;
    progress().best_accuracy = accuracy;
    progress().best_loss = score.loss();
    return true;
  }

  void save_checkpoints() {
    save(job.out);
    save(settings.save_path);
  }

  void save(const std::string &path) {
    if (path.empty())
      return;
    model.save(path, checkpoint_format(path));
    if (std::ranges::find(result.saved, path) == result.saved.end())
      result.saved.push_back(path);
  }

  Progress &progress() { return model.snapshot().training->progress; }
  bool should_stop() const { return job.should_stop && job.should_stop(); }
  void warn(const std::string &message) const { model.environment.warn(message); }

  Model &model;
  const Settings &settings;
  const TrainingJob &job;
  std::optional<OutputClaim> claim;
  std::shared_ptr<const Dataset> train_data, valid_data, test_data;
  std::unique_ptr<FeatureCache> cache;
  bool has_tried_caching = false;
  TrainingResult result;
  Profiler::Clock::time_point last_checkpoint = Profiler::Clock::now();
};

} // namespace

TrainingResult train(Model &model, const TrainingJob &job) { return Trainer{model, job}.run(); }

} // namespace nntrainer
