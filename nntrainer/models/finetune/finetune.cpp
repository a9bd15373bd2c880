#include "nntrainer/models/finetune/finetune.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/machine_memory.h"
#include "nntrainer/base/output_claim.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/models/checksum.h"
#include "nntrainer/models/finetune/adapter_files.h"
#include "nntrainer/models/finetune/packed_samples.h"
#include "nntrainer/models/finetune/training_description.h"
#include "nntrainer/models/inference.h"
#include "nntrainer/models/language/weight_loader.h"
#include "nntrainer/models/model_file.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>
#include <filesystem>

namespace nntrainer {
namespace {

constexpr size_t usual_context = 512;
/// Up to this size, an arena is not worth rounding what it saves.
constexpr size_t small_arena_bytes = size_t{16} << 20;

size_t context_of(const Pretrained &base, size_t wanted) {
  check_context(base, wanted);
  return wanted > 0 ? wanted : std::min(usual_context, base.context);
}

std::string without_final_slashes(std::string out) {
  while (out.ends_with('/'))
    out.pop_back();
  return out;
}

std::string state_path_of(const std::string &out) {
  const std::string name = without_final_slashes(out);
  return name.empty() ? name : name + ".state";
}

void check_output(const std::string &out, const Pretrained &base, bool is_adapter) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::equivalent(out, base.path, ignored))
    fail("{}: this is the model itself, which would be lost; name another output", out);
  if (extension_of(out) == ".gguf")
    AtomicFile{out};
  else if (!is_adapter)
    fail("{}: a whole model is written as .gguf", out);
  else if (format_named_by(out) || (fs::exists(out, ignored) && !fs::is_directory(out, ignored)))
    fail("{}: an adapter is written as .gguf, or as a folder", out);
  else if (fs::is_directory(out, ignored))
    AtomicFile{out + "/adapter_config.json"};
  AtomicFile{state_path_of(out)};
}

void check_floats(const Pretrained &base) {
  for (const auto &[name, weight] : base.weights)
    if (is_quantized(weight.type))
      fail("{}: only a float model trains in full, and {} is {}; train an adapter", base.path, name,
           traits_of(weight.type).name);
}

std::string layers_of(const Description &description) {
  return print_ini({.layers = description.layers});
}

/// A row of each weight tells apart even models that were tuned from one another.
uint64_t checksum_of(const Pretrained &base) {
  Checksum checksum;
  for (const auto &[name, weight] : base.weights)
    checksum.add(weight.rows(0, 1).tensor.bytes());
  return checksum.value;
}

class Finetuning {
public:
  Finetuning(Pretrained given, Adapter start, Environment environment, const FinetuneJob &job)
      : job{job}, result{std::move(given), std::move(start)},
        files{with_adapter(result.base, result.adapter)}, context{context_of(files, job.context)},
        state_path{state_path_of(job.out)}, base_checksum{checksum_of(result.base)},
        model{for_training(in_usual_precision(files), context, job.dropout),
              with_frozen_types(std::move(environment))},
        train_data{open(job.train)}, valid_data{job.valid.empty() ? nullptr : open(job.valid)} {}

  Finetuned run() && {
    load();
    const size_t steps_per_epoch = divide_up(divide_up(train_data->size(), model.graph.batch_size),
                                             model.settings.accumulation_steps);
    step.steps = job.steps.value_or(model.settings.epochs * steps_per_epoch);
    const auto is_done = [&] { return job.steps && progress().steps >= *job.steps; };

    const TrainingResult end =
        train(model,
              {.epochs = job.steps ? SIZE_MAX : model.settings.epochs,
               .resume = model.snapshot().training.has_value(),
               .on_batch = [&](const Progress &now, const Batch &batch) { note_batch(now, batch); },
               .on_epoch = [&](size_t, const Score &, const std::optional<Score> &valid,
                               double) { note_epoch(valid); },
               .should_stop = [&] { return is_done() || (job.should_stop && job.should_stop()); },
               .checkpoint = [&] { save_state(); },
               .train_set = train_data,
               .valid_set = valid_data});
    result.interrupted = end.interrupted && !is_done();
    result.steps = progress().steps;
    save_state();
    take_weights();
    write_result();
    if (valid_data && is_done() && progress().score.samples > 0)
      note_epoch(evaluate(model, *valid_data, nullptr, job.should_stop));
    if (model.profiler())
      result.profile = *model.profiler();
    return std::move(result);
  }

private:
  Environment with_frozen_types(Environment environment) const {
    if (!result.adapter.empty())
      environment.stored_type = stored_types(files);
    return environment;
  }

  std::shared_ptr<const Dataset> open(const std::string &path) const {
    return std::make_shared<PackedSamples>(
        read_text_samples(path, files, context, model.environment.warn), context, path);
  }

  size_t trained_bytes() const {
    size_t bytes = 0;
    for (const Weight &weight : model.graph.weights)
      bytes += weight.trains ? bytes_of(DataType::FP32, weight.spec.shape.elements()) : 0;
    return bytes;
  }

  size_t optimizer_states() const {
    return model.settings.optimization->optimizer->state_names().size();
  }

  /// Returns what is left for the weights. A byte of the arena spares more time than a byte of
  /// weights, so the arena is served first.
  size_t plan_memory() {
    PlanOptions &plan = model.training_plan;
    plan.recompute_cheap = true;
    plan.narrow_saved = Plan{model.graph, plan}.arena_bytes > small_arena_bytes;

    const WeightBytes weights = weight_bytes(model.cpu, model.graph, files);
    const size_t optimizer =
        trained_bytes() * (optimizer_states() + (model.settings.accumulation_steps > 1 ? 1 : 0));
    const size_t unlimited = weights.most + optimizer + Plan{model.graph, plan}.arena_bytes;
    check_machine_holds(job.memory_limit > 0 ? std::min(unlimited, job.memory_limit) : unlimited,
                        files.path + ": fine-tuning this model",
                        "try a memory limit below that, or a smaller context, batch or rank");
    if (job.memory_limit == 0)
      return SIZE_MAX;

    const size_t least_arena = least_arena_bytes(model.graph, plan);
    const size_t fixed = std::max(resident_bytes(), job.resident_before) - job.resident_before +
                         program_bytes + model.cpu.threads() * Cpu::workspace_bytes + optimizer;
    if (const size_t least = fixed + weights.least + least_arena; job.memory_limit < least)
      // What is resident varies a little from run to run.
      fail("{}: fine-tuning cannot run in {} bytes; it needs a memory limit of at least {}M, or a "
           "smaller context, batch or rank",
           files.path, job.memory_limit, (least >> 20) + 2);
    plan.arena_limit = job.memory_limit - fixed - weights.least;
    return job.memory_limit - fixed - Plan{model.graph, plan}.arena_bytes;
  }

  void load() {
    const size_t weight_budget = plan_memory();
    if (!state_path.empty())
      check_room_for(state_path, trained_bytes() * (1 + optimizer_states()));
    Snapshot start{load_weights(model.cpu, model.graph, files, weight_budget)};
    if (job.resume && state_path.empty())
      fail("there is no run to resume: name the file that it was saved to");
    if (job.resume && std::filesystem::exists(state_path))
      restore(start);
    else if (job.resume)
      model.environment.warn(state_path +
                             " does not exist yet, so training starts from the beginning");
    model.adopt(std::move(start));
    if (const auto &training = model.snapshot().training) {
      step.step = training->progress.steps;
      before_step = training->progress.score;
    }
    step_start = Profiler::Clock::now();
  }

  void restore(Snapshot &start) const {
    const ModelFile file{state_path};
    if (layers_of(file.description(model.environment.warn)) != layers_of(model.description))
      fail("{}: that run had another model, adapter or context; repeat its options to resume it",
           state_path);
    Snapshot saved = file.snapshot(model.graph, {}, Frozen::LeftOut);
    if (!saved.training || saved.training->progress.base_checksum != base_checksum)
      fail("{}: that run had other weights than those of {}; repeat its options to resume it",
           state_path, files.path);
    for (size_t index = 0; index < saved.weights.size(); ++index)
      if (saved.weights[index])
        start.weights[index] = saved.weights[index];
    start.training = std::move(saved.training);
  }

  void save_state() {
    if (state_path.empty())
      return;
    Snapshot state = model.snapshot(); // shares the tensors
    state.training->progress.base_checksum = base_checksum;
    for (size_t index = 0; index < state.weights.size(); ++index)
      if (!model.graph.weights[index].trains)
        state.weights[index] = {};
    ModelFile::write(model.cpu, state_path, model.description, model.graph, state);
  }

  void note_batch(const Progress &now, const Batch &batch) {
    for (size_t row = 0; row < batch.size; ++row)
      step.tokens += PackedSamples::tokens_in(batch.labels[0].at(0, row).values());
    if (now.steps == step.step)
      return;
    if (now.score.samples <= before_step.samples) // the epoch has started again
      before_step = {};
    step.step = now.steps;
    step.loss = (now.score.loss_sum - before_step.loss_sum) /
                static_cast<double>(now.score.terms - before_step.terms);
    step.seconds = seconds_between(step_start, Profiler::Clock::now());
    if (job.on_step)
      job.on_step(step);
    step.tokens = 0;
    before_step = now.score;
    step_start = Profiler::Clock::now();
  }

  void note_epoch(const std::optional<Score> &valid) {
    if (valid && job.on_validation)
      job.on_validation(progress().steps, *valid);
    before_step = {};
    step_start = Profiler::Clock::now();
  }

  void take_weights() {
    for (size_t index = 0; index < model.graph.weights.size(); ++index) {
      const Weight &weight = model.graph.weights[index];
      if (!weight.trains)
        continue;
      StoredWeight learned = as_stored(model.cpu, weight, model.snapshot().weights[index]);
      if (result.adapter.empty()) {
        result.base.weights.at(weight.name()) = std::move(learned);
        continue;
      }
      LowRankUpdate &update = result.adapter.at(weight.layer);
      (weight.spec.name == "loraA" ? update.a : update.b) = transposed(std::move(learned));
    }
  }

  void write_result() {
    if (job.out.empty())
      return;
    if (result.adapter.empty())
      write_pretrained(model.cpu, result.base, job.out, model.environment.warn);
    else
      write_adapter(job.out, result.adapter, result.base);
  }

  const Progress &progress() { return model.snapshot().training->progress; }

  const FinetuneJob &job;
  Finetuned result;
  const Pretrained files;
  const size_t context;
  const std::string state_path;
  const uint64_t base_checksum;
  Model model;
  const std::shared_ptr<const Dataset> train_data, valid_data;

  TuningStep step{};
  Score before_step;
  Profiler::Clock::time_point step_start;
};

} // namespace

Finetuned finetune(Pretrained base, Adapter adapter, const Environment &environment,
                   const FinetuneJob &job) {
  if (adapter.empty())
    check_floats(base);
  std::optional<OutputClaim> claim;
  if (!job.out.empty()) {
    check_output(job.out, base, !adapter.empty());
    claim.emplace(without_final_slashes(job.out));
  }
  return Finetuning{std::move(base), std::move(adapter), environment, job}.run();
}

} // namespace nntrainer
