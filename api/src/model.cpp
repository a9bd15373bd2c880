#include "api/src/state.h"

#include "api/src/description.h"
#include "api/src/summary.h"

#include "nntrainer/base/machine_memory.h"
#include "nntrainer/formats/ini.h"

#include "nntrainer/models/benchmark.h"
#include "nntrainer/models/budget.h"
#include "nntrainer/models/language/logits.h"
#include "nntrainer/models/quantization.h"
#include "nntrainer/models/redescription.h"
#include "nntrainer/models/trainer.h"
#include "nntrainer/models/transfer/splicing.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>

namespace nntr {

namespace engine = nntrainer;

namespace {

engine::Environment environment_of(const LoadOptions &options) {
  engine::Environment environment{.threads = options.threads,
                                  .seed = options.seed,
                                  .profile = options.profile,
                                  .memory_limit = options.memory_limit};
  if (options.on_warning)
    environment.warn = options.on_warning;
  return environment;
}

engine::DecoderOptions decoding_of(const LoadOptions &options) {
  engine::DecoderOptions decoding{.context = options.context, .memory_limit = options.memory_limit};
  if (options.chunk > 0)
    decoding.chunk = options.chunk;
  return decoding;
}

std::unique_ptr<engine::Model> in_wanted_type(std::unique_ptr<engine::Model> model,
                                              const LoadOptions &options) {
  return options.type.empty() ? std::move(model)
                              : engine::with_weight_type(*model, weight_type(options.type)).model;
}

engine::Description with_layers(engine::Description description) {
  if (description.layers.empty())
    engine::fail("the description has no layers");
  return description;
}

Model with_adapter(Model model, const LoadOptions &options) {
  if (!options.adapter.empty())
    model.use_adapter(options.adapter);
  return model;
}

engine::DataSource source_of(const Data &data) {
  return {data.paths, data.label_column, data.arrays, data.generator};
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
  warn_of_untrained_head(model);
  return dataset;
}

} // namespace

const char *version() { return NNTR_VERSION; }

Model::Model(std::unique_ptr<State> state) : state{std::move(state)} {}
Model::Model(Model &&) noexcept = default;
Model &Model::operator=(Model &&) noexcept = default;
Model::~Model() = default;

Model Model::load(const std::string &path, const LoadOptions &options) {
  const size_t resident_before = engine::resident_bytes();
  engine::Environment environment = environment_of(options);
  auto state = std::make_unique<State>();
  state->decoding = decoding_of(options);
  if (!engine::is_pretrained(path)) {
    state->described = in_wanted_type(
        engine::Model::open(path, options.weights, options.overrides, environment), options);
    return with_adapter(Model{std::move(state)}, options);
  }

  environment.memory_limit = 0; // the decoder budgets for itself
  if (!options.weights.empty())
    engine::fail("{}: a pretrained model brings its own weights, so it cannot take {}", path,
                 options.weights);
  engine::Pretrained files = engine::open_pretrained(path, environment.warn);
  for (const std::string &assignment : options.overrides)
    engine::apply_override(files.description, assignment);
  if (!options.type.empty())
    engine::quantize_weights(files, weight_type(options.type), environment.warn);
  state->decoding.spent_bytes =
      std::max(engine::resident_bytes(), resident_before) - resident_before;
  state->resident_before = resident_before;
  state->base = files;
  state->decoder =
      std::make_unique<engine::Decoder>(std::move(files), environment, state->decoding);
  return with_adapter(Model{std::move(state)}, options);
}

Model Model::from_ini(std::string_view text, const LoadOptions &options) {
  Description description;
  *description.state =
      Description::State{engine::parse_ini(text, "INI text", environment_of(options).warn)};
  return from_description(description, options);
}

Model Model::from_description(const Description &description, const LoadOptions &options) {
  auto model = engine::with_trained_backbones(with_layers(description.state->sections()),
                                              options.overrides, environment_of(options));
  if (!options.weights.empty())
    model->load(options.weights, engine::format_of(options.weights));
  auto state = std::make_unique<State>();
  state->described = in_wanted_type(std::move(model), options);
  state->decoding = decoding_of(options);
  return with_adapter(Model{std::move(state)}, options);
}

void Model::redescribe(const Description &description) {
  engine::Model &model = state->described_model("be described anew");
  state->expect_idle("be described anew");
  state->drop_runners();
  state->described = redescribed(model, with_layers(description.state->sections()));
}

Description Model::description() const {
  Description description;
  *description.state = Description::State{state->model().description};
  return description;
}

void Model::cancel() noexcept { state->is_cancelled = true; }

TrainReport Model::train(const TrainOptions &options) {
  engine::Model &model = state->described_model("train on samples");
  state->expect_idle("train");
  const State::Call call{*state};
  state->drop_runners();
  const size_t epochs = options.epochs.value_or(model.settings.epochs);
  engine::TrainingJob job{.train = source_of(options.train),
                          .valid = source_of(options.valid),
                          .test = source_of(options.test),
                          .epochs = epochs,
                          .out = options.out,
                          .resume = options.resume,
                          .should_stop = call.or_cancelled(options.should_stop)};
  if (options.on_step)
    job.on_batch = [&](const engine::Progress &now, const engine::Batch &) {
      options.on_step({now.epochs + 1, epochs, now.score.samples, now.data_size, now.score.loss()});
    };
  if (options.on_epoch)
    job.on_epoch = [&](size_t epoch, const engine::Score &trained,
                       const std::optional<engine::Score> &valid, double seconds) {
      options.on_epoch({epoch, epochs, metrics_of(trained), metrics_of(valid), seconds});
    };

  engine::TrainingResult result = engine::train(model, job);
  using enum TrainReport::End;
  return {result.interrupted     ? Interrupted
          : result.stopped_early ? StoppedEarly
                                 : Finished,
          result.epochs, metrics_of(result.test), std::move(result.saved)};
}

Metrics Model::evaluate(const Data &data, const EvaluateOptions &options) {
  engine::Model &model = state->described_model("be scored on samples; use perplexity");
  if (const std::string lack = model.lacks_for_evaluation(); !lack.empty())
    engine::fail("{}", lack);
  const State::Call call{*state};
  state->predictor.reset();
  engine::Confusion confusion;
  const auto score = engine::evaluate(model, *open_for_inference(model, data, true),
                                      options.confusion ? &confusion : nullptr,
                                      [&] { return state->is_cancelled.load(); });
  if (!score)
    throw Cancelled{};
  Metrics metrics = metrics_of(*score);
  metrics.confusion = std::move(confusion);
  return metrics;
}

void Model::predict(const Data &data, const std::function<void(const Predictions &)> &on_batch) {
  if (is_pretrained())
    state->expect_idle("predict");
  const State::Call call{*state};
  const auto hand_over = [&](const Predictions &batch) {
    call.throw_if_cancelled();
    on_batch(batch);
  };
  if (is_pretrained())
    return engine::predict_logits(state->language_model(), source_of(data),
                                  [&](size_t number, size_t total, std::span<const float> logits) {
                                    hand_over({number, 1, total, {logits}});
                                  });

  const auto dataset = open_for_inference(state->model(), data, false);
  Predictions batch{.total_samples = dataset->size()};
  state->predictor_for_call()->run(*dataset,
                                   [&](size_t first, std::span<const engine::Tensor> outputs) {
                                     batch.first_sample = first;
                                     batch.samples = outputs.front().size(0);
                                     batch.outputs.clear();
                                     for (const engine::Tensor &output : outputs)
                                       batch.outputs.emplace_back(output.values());
                                     hand_over(batch);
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
  if (is_pretrained()) {
    state->expect_idle("predict");
    return engine::predict_logits_to_npy(state->language_model(), source_of(data), path);
  }
  const State::Call call{*state};
  state->predictor.reset();
  engine::predict_to_npy(state->model(), *open_for_inference(state->model(), data, false), path,
                         [&] { call.throw_if_cancelled(); });
}

bool Model::is_pretrained() const { return !state->described; }

bool Model::has_chat_template() const {
  return is_pretrained() && !state->decoder->files.chat_template.empty();
}

Summary Model::summary() const {
  Summary summary = summarize(state->model());
  if (is_pretrained()) {
    summary.inference_bytes = state->decoder->planned_bytes();
    summary.inference_memory.reset();
    summary.trainable_parameters = 0;
    for (size_t index = 0; const engine::Weight &weight : state->model().graph.weights)
      summary.weights[index++].trainable = is_adapter_weight(weight);
  }
  return summary;
}

std::string Model::ini() const { return engine::print_ini(state->model().description); }

size_t Model::epochs_done() const {
  engine::Model &model = state->model();
  const bool has_run = !is_pretrained() && model.has_weights() && model.snapshot().training;
  return has_run ? model.snapshot().training->progress.epochs : 0;
}

const std::vector<std::string> &Model::class_names() const { return state->model().class_names(); }

BenchmarkReport Model::benchmark(const BenchmarkOptions &options) {
  state->predictor.reset();
  std::vector<double> times = engine::time_steps(
      state->described_model("time steps; time its tokens"), !options.inference, options.seconds);
  std::ranges::sort(times);
  return {times[times.size() / 2], times.size(),
          engine::footprint_of(state->model(), !options.inference).bytes()};
}

Profile Model::profile() const {
  Profile profile;
  engine::Model &ran_last = state->decoder ? state->decoder->model : *state->described;
  const engine::Profiler *profiler = ran_last.profiler();
  if (state->finetuning_profile && profiler->items().empty())
    profiler = &*state->finetuning_profile;
  if (profiler) {
    for (const auto &[name, phase, calls, seconds] : profiler->items())
      profile.items.push_back({name, phase, calls, seconds});
    for (const auto &[item, start, seconds] : profiler->events())
      profile.events.push_back({item, start, seconds});
  }
  return profile;
}

std::string Model::backend() const { return state->model().cpu.kernels().name; }

size_t Model::threads() const { return state->model().cpu.threads(); }

} // namespace nntr
