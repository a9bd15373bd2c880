#include "nntrainer/models/finetune/finetune.h"

#include "api/src/state.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/models/finetune/adapter_files.h"

namespace nntr {

namespace engine = nntrainer;

namespace {

void expect_pretrained(const engine::Model *described) {
  if (described)
    engine::fail("{} only a pretrained language model takes an adapter or is fine-tuned; give this "
                 "one's layers a lora_rank, and train it",
                 described->description.model.place());
}

engine::Pretrained with_settings(engine::Pretrained base, const FinetuneOptions &options) {
  const auto set = [&](std::string_view key, const auto &value) {
    if (value)
      engine::apply_override(base.description, fmt::format("{}={}", key, *value));
  };
  set("model.epochs", options.epochs);
  set("model.batch_size", options.batch_size);
  set("model.accumulation_steps", options.accumulation_steps);
  set("optimizer.learning_rate", options.learning_rate);
  return base;
}

engine::Adapter starting_adapter(const engine::Pretrained &base, const engine::Adapter &current,
                                 const FinetuneOptions &options, uint64_t seed) {
  const bool is_shaped = options.rank || options.alpha || !options.projections.empty();
  if (options.full && (is_shaped || options.dropout > 0 || !current.empty()))
    engine::fail("a model that trains in full has no adapter, so it takes no settings for one");
  if (!current.empty() && is_shaped)
    engine::fail("the adapter that training starts from has its own rank, alpha and projections");
  if (options.full || !current.empty())
    return current;
  return engine::new_adapter(
      base,
      {options.rank.value_or(engine::AdapterShape{}.rank), options.alpha, options.projections},
      engine::Random{seed}.fork("adapter"));
}

} // namespace

void Model::use_adapter(const std::string &path) {
  expect_pretrained(state->described.get());
  state->expect_idle("switch adapters");
  state->switch_to(path.empty() ? engine::Adapter{} : engine::read_adapter(path, state->base));
}

void Model::save_adapter(const std::string &path) {
  expect_pretrained(state->described.get());
  state->expect_current("save its adapter");
  if (state->adapter.empty())
    engine::fail("{}: the model has no adapter to save; fine-tune it, or give it one", path);
  engine::write_adapter(path, state->adapter, state->base);
}

FinetuneReport Model::finetune(const FinetuneOptions &options) {
  expect_pretrained(state->described.get());
  state->expect_idle("fine-tune");
  const State::Call call{*state};
  state->is_finetuning = true;
  engine::Environment environment = state->decoder->model.environment;
  environment.context = 0;
  environment.stored_type = nullptr;
  const auto drop_weights = [&] {
    state->decoder = std::make_unique<engine::Decoder>(with_adapter(state->base, state->adapter),
                                                       environment, state->decoding);
  };
  drop_weights();

  engine::FinetuneJob job{.train = options.train,
                          .valid = options.valid,
                          .out = options.out,
                          .resume = options.resume,
                          .context = state->decoding.context,
                          .dropout = options.dropout,
                          .steps = options.steps,
                          .memory_limit = state->decoding.memory_limit,
                          .resident_before = state->resident_before,
                          .should_stop = call.or_cancelled(options.should_stop)};
  if (options.on_step)
    job.on_step = [&](const engine::TuningStep &step) {
      options.on_step({step.step, step.steps, step.loss, step.tokens / step.seconds});
    };
  if (options.on_validation)
    job.on_validation = [&](size_t step, const engine::Score &score) {
      options.on_validation(step, score.loss());
    };
  engine::Finetuned result = engine::finetune(
      with_settings(state->base, options),
      starting_adapter(state->base, state->adapter, options, environment.seed), environment, job);

  state->base.weights = std::move(result.base.weights);
  state->adapter = std::move(result.adapter);
  state->finetuning_profile = std::move(result.profile);
  drop_weights();
  return {result.steps, result.interrupted};
}

} // namespace nntr
