#include "nntrainer/models/model.h"

#include "nntrainer/base/machine_memory.h"
#include "nntrainer/data/memory_dataset.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/model_file.h"
#include "nntrainer/models/streaming.h"
#include "nntrainer/models/transfer/onnx_files.h"
#include "nntrainer/models/transfer/splicing.h"
#include "nntrainer/models/weight_files.h"

#include <algorithm>

namespace nntrainer {
namespace {

GraphOptions graph_options(GraphOptions options, const Environment &environment) {
  options.context = environment.context;
  options.stored_type = environment.stored_type;
  return options;
}

ImageFit image_fit_of(const Description &description, const Terminal &input) {
  const auto section = std::ranges::find(description.layers, input.name, &Section::name);
  return SectionReader{*section}.read<ImageFit>(image_fit_properties);
}

/// What adopting these weights allocates. The others are used where they lie.
size_t new_bytes(const Graph &graph, const TensorStore &weights) {
  size_t bytes = 0;
  for (size_t index = 0; index < graph.weights.size(); ++index) {
    const Weight &weight = graph.weights[index];
    if (index >= weights.size() || !weights[index])
      bytes += bytes_of(DataType::FP32, weight.spec.shape.elements());
    else if (const HeldTensor &held = weights[index];
             held.tensor.type() != weight.type ||
             (weight.type != DataType::FP32 && weight.spec.is_multiplied() && !held.packed))
      bytes += resting_bytes(weight);
  }
  return bytes;
}

} // namespace

Model::Model(Description given, Environment here)
    : environment{std::move(here)}, description{std::move(given)},
      settings{description, environment.warn},
      cpu{environment.threads, environment.kernels, settings.is_mixed()},
      graph{description, graph_options(settings, environment), cpu},
      training_plan{.training = true,
                    .hold_clipped_gradients = settings.accumulation_steps == 1,
                    .reuse_memory = settings.memory_optimization,
                    .narrow_saved = settings.is_mixed(),
                    .recompute_cheap = settings.memory_optimization} {
  if (environment.profile)
    timings = std::make_shared<Profiler>();
}

std::unique_ptr<Model> Model::open(const std::string &path, const std::string &weights,
                                   std::span<const std::string> overrides,
                                   Environment environment) {
  const auto format = format_named_by(path);
  std::unique_ptr<Model> model;
  if (format == FileFormat::Gguf) {
    const ModelFile file{path};
    Description description = file.description(environment.warn);
    for (const std::string &assignment : overrides)
      apply_override(description, assignment);
    model = std::make_unique<Model>(std::move(description), std::move(environment));
    if (weights.empty())
      model->adopt_from(path, file.snapshot(model->graph, model->streaming_from(path)));
  } else if (format == FileFormat::Onnx) {
    model = open_onnx(path, overrides, std::move(environment));
  } else if (format) {
    fail("{}: this file holds only weights; open the model's .ini, with this as its weights", path);
  } else if (extension_of(path) == ".ini") {
    model = with_trained_backbones(read_ini(path, environment.warn), overrides, environment);
  } else {
    fail("{}: a model is an .ini description, a .gguf or .onnx file, or a Hugging Face folder",
         path);
  }
  if (!weights.empty())
    model->load(weights, format_of(weights));
  return model;
}

Snapshot &Model::snapshot() {
  if (!learned)
    adopt({});
  return *learned;
}

const std::vector<std::string> &Model::class_names() const {
  static const std::vector<std::string> unnamed;
  return learned ? learned->class_names : unnamed;
}

void Model::adopt(Snapshot loaded) {
  check_machine_holds(new_bytes(graph, loaded.weights),
                      description.model.place() + " holding the weights",
                      "under a memory limit, those of a file can stay in it");
  initialize_missing(loaded.weights, graph, Random{environment.seed}.fork("weights"));
  for (size_t index = 0; const Weight &weight : graph.weights) {
    HeldTensor &held = loaded.weights[index++];
    const bool is_master = loaded.training && weight.trains && held.tensor.type() == DataType::FP32;
    if (is_master)
      continue;
    if (held.tensor.type() != weight.type && weight.spec.use != WeightUse::Exact &&
        weight.type != weight.wanted.type)
      environment.warn(fmt::format("{} becomes {}: its rows of {} are not whole blocks of {}",
                                   weight.name(), traits_of(weight.type).name,
                                   weight.spec.shape_in(weight.type).back(),
                                   traits_of(weight.wanted.type).name));
    held = at_rest(cpu, weight, held);
  }
  learned = std::move(loaded);
}

void Model::adopt_from(const std::string &path, Snapshot loaded) {
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (!loaded.weights[index])
      environment.warn(fmt::format("{}: it has no {}, which starts from its initializer", path,
                                   graph.weights[index].name()));
  at_place(path + ":", [&] { adopt(std::move(loaded)); });
}

void Model::load(const std::string &path, FileFormat format) {
  adopt_from(path, read_snapshot(*this, path, format));
  untrained_layer.clear();
}

void Model::save(const std::string &path, FileFormat format, bool with_training_state) {
  Snapshot saved = snapshot(); // shares the tensors
  if (!with_training_state)
    saved.training.reset();
  else if (!saved.training && format == FileFormat::Bin)
    saved.training = TrainingState{}; // nntrainer writes its counters from the start
  write_snapshot(*this, std::move(saved), path, format);
}

LeaveInFile Model::streaming_from(const std::string &path) const {
  return may_stream() ? stream_from(path) : nullptr;
}

Graph Model::graph_for(size_t batch_size) const {
  GraphOptions options = graph_options(settings, environment);
  options.batch_size = batch_size;
  return {description, options, cpu};
}

SampleFormat Model::sample_format() const {
  const auto fields = [](const std::vector<Terminal> &terminals) {
    std::vector<Field> result;
    result.reserve(terminals.size());
    for (const Terminal &each : terminals)
      result.push_back({each.name, each.shape.with(0, 1), each.kind, each.index_limit > 0});
    return result;
  };
  SampleFormat format{fields(graph.inputs), fields(graph.labels)};
  for (size_t index = 0; Field & input : format.inputs)
    input.fit = image_fit_of(description, graph.inputs[index++]);
  return format;
}

std::unique_ptr<Dataset> Model::open_data(const DataSource &source, bool needs_labels) const {
  if (!source.paths.empty() + !source.arrays.empty() + static_cast<bool>(source.generator) != 1)
    fail("data is either paths, arrays or a generator, and this has {}",
         source.empty() ? "neither" : "more than one");
  if (source.generator)
    return generated_dataset(source.generator, sample_format(), needs_labels);
  DataOptions options{needs_labels, source.label_column, class_names(), environment.warn};
  if (learned)
    options.column_names = learned->column_names;
  return source.paths.empty() ? memory_dataset(source.arrays, sample_format(), options)
                              : open_dataset(source.paths, sample_format(), options);
}

PlanOptions Model::plan_options(bool training) const {
  return training ? training_plan : PlanOptions{.reuse_memory = settings.memory_optimization};
}

std::string Model::lacks_for_evaluation() const {
  if (graph.labels.empty())
    return description.model.place() + " the model has no loss; set loss = cross or mse";
  return "";
}

std::string Model::lacks_for_training() const {
  if (!settings.optimization && std::ranges::any_of(graph.weights, &Weight::trains))
    return description.model.place() + " the model has no optimizer, so it is for inference only; "
                                       "add an [Optimizer] section, or set optimizer.type=adam";
  return lacks_for_evaluation();
}

} // namespace nntrainer
