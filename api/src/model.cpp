#include "nntr/model.h"

#include "api/src/summary.h"
#include "nntrainer/base/file.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/benchmark.h"
#include "nntrainer/models/footprint.h"
#include "nntrainer/models/inference.h"
#include "nntrainer/models/quantization.h"
#include "nntrainer/models/trainer.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>

namespace nntr {

namespace engine = nntrainer;

namespace {

engine::Environment environment_of(const LoadOptions &options) {
  engine::Environment environment{
      .threads = options.threads, .seed = options.seed, .profile = options.profile};
  if (options.on_warning)
    environment.warn = options.on_warning;
  return environment;
}

engine::DataSource source_of(const Data &data) {
  return {data.paths, data.label_column, data.arrays};
}

Metrics metrics_of(const engine::Score &score) {
  return {score.loss(), score.accuracy(), score.samples};
}

std::optional<Metrics> metrics_of(const std::optional<engine::Score> &score) {
  return score ? std::optional{metrics_of(*score)} : std::nullopt;
}

std::unique_ptr<engine::Dataset> open_for_inference(engine::Model &model, const Data &data,
                                                    bool needs_labels) {
  auto dataset = model.open_data(source_of(data), needs_labels);
  if (!model.has_weights() && !model.graph.weights.empty())
    model.environment.warn("no weights were loaded, so the results are those of random ones");
  return dataset;
}

} // namespace

const char *version() { return NNTR_VERSION; }

struct Model::State {
  std::unique_ptr<engine::Model> model;
};

Model::Model(std::unique_ptr<State> state) : state{std::move(state)} {}
Model::Model(Model &&) noexcept = default;
Model &Model::operator=(Model &&) noexcept = default;
Model::~Model() = default;

Model Model::load(const std::string &path, const LoadOptions &options) {
  return Model{std::make_unique<State>(State{
      engine::Model::open(path, options.weights, options.overrides, environment_of(options))})};
}

Model Model::from_ini(std::string_view text, const LoadOptions &options) {
  const engine::Environment environment = environment_of(options);
  engine::Description description = engine::parse_ini(text, "INI text", environment.warn);
  for (const std::string &assignment : options.overrides)
    engine::apply_override(description, assignment);
  auto model = std::make_unique<engine::Model>(std::move(description), environment);
  if (!options.weights.empty())
    model->load(options.weights, engine::format_of(options.weights));
  return Model{std::make_unique<State>(State{std::move(model)})};
}

TrainReport Model::train(const TrainOptions &options) {
  const size_t epochs = options.epochs.value_or(state->model->settings.epochs);
  engine::TrainingJob job{.train = source_of(options.train),
                          .valid = source_of(options.valid),
                          .test = source_of(options.test),
                          .epochs = epochs,
                          .out = options.out,
                          .resume = options.resume,
                          .should_stop = options.should_stop};
  if (options.on_step)
    job.on_batch = [&](const engine::Progress &now) {
      options.on_step({now.epochs + 1, epochs, now.score.samples, now.data_size, now.score.loss()});
    };
  if (options.on_epoch)
    job.on_epoch = [&](size_t epoch, const engine::Score &trained,
                       const std::optional<engine::Score> &valid, double seconds) {
      options.on_epoch({epoch, epochs, metrics_of(trained), metrics_of(valid), seconds});
    };

  engine::TrainingResult result = engine::train(*state->model, job);
  using enum TrainReport::End;
  return {result.interrupted     ? Interrupted
          : result.stopped_early ? StoppedEarly
                                 : Finished,
          result.epochs, metrics_of(result.test), std::move(result.saved)};
}

Metrics Model::evaluate(const Data &data, const EvaluateOptions &options) {
  engine::Model &model = *state->model;
  if (const std::string lack = model.lacks_for_evaluation(); !lack.empty())
    engine::fail("{}", lack);
  engine::Confusion confusion;
  Metrics metrics = metrics_of(*engine::evaluate(model, *open_for_inference(model, data, true),
                                                 options.confusion ? &confusion : nullptr));
  metrics.confusion = std::move(confusion);
  return metrics;
}

void Model::predict(const Data &data, const std::function<void(const Predictions &)> &on_batch) {
  const auto dataset = open_for_inference(*state->model, data, false);
  Predictions batch{.total_samples = dataset->size()};
  engine::predict(*state->model, *dataset,
                  [&](size_t first, std::span<const engine::Tensor> outputs) {
                    batch.first_sample = first;
                    batch.samples = outputs.front().size(0);
                    batch.outputs.clear();
                    for (const engine::Tensor &output : outputs)
                      batch.outputs.emplace_back(output.values());
                    on_batch(batch);
                  });
}

std::vector<float> Model::predict(const Data &data) {
  std::vector<float> values;
  predict(data, [&](const Predictions &batch) {
    values.insert(values.end(), batch.outputs[0].begin(), batch.outputs[0].end());
  });
  return values;
}

void Model::predict_to_file(const Data &data, const std::string &path) {
  engine::predict_to_npy(*state->model, *open_for_inference(*state->model, data, false), path);
}

std::vector<WeightReport> Model::quantize(std::string_view type) {
  engine::Retyped retyped =
      engine::with_weight_type(*state->model, engine::Value<engine::WeightType>::parse(type).type);
  state->model = std::move(retyped.model);

  std::vector<WeightReport> reports;
  for (const engine::Weight &weight : state->model->graph.weights) {
    const engine::WeightChange &change = retyped.changes[reports.size()];
    reports.push_back({weight.name(), std::string{traits_of(weight.type).name},
                       weight.spec.shape.elements(), change.bytes_before, resting_bytes(weight),
                       change.relative_error});
  }
  return reports;
}

void Model::save(const std::string &path, const SaveOptions &options) {
  if (engine::extension_of(path) != ".ini")
    return state->model->save(path, engine::format_of(path), !options.weights_only);
  engine::AtomicFile file{path};
  file.write(ini());
  file.commit();
}

Summary Model::summary() const { return summarize(*state->model); }

std::string Model::ini() const { return engine::print_ini(state->model->description); }

const std::vector<std::string> &Model::class_names() const { return state->model->class_names(); }

BenchmarkReport Model::benchmark(const BenchmarkOptions &options) {
  std::vector<double> times =
      engine::time_steps(*state->model, !options.inference, options.seconds);
  std::ranges::sort(times);
  return {times[times.size() / 2], times.size(),
          engine::planned_bytes(*state->model, !options.inference)};
}

Profile Model::profile() const {
  Profile profile;
  if (const engine::Profiler *profiler = state->model->profiler()) {
    for (const auto &[name, phase, calls, seconds] : profiler->items())
      profile.items.push_back({name, phase, calls, seconds});
    for (const auto &[item, start, seconds] : profiler->events())
      profile.events.push_back({item, start, seconds});
  }
  return profile;
}

std::string Model::backend() const { return state->model->cpu.kernels().name; }

size_t Model::threads() const { return state->model->cpu.threads(); }

} // namespace nntr
