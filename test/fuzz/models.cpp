#include "nntrainer/formats/ini.h"
#include "nntrainer/models/inference.h"
#include "nntrainer/models/language/decoder.h"
#include "nntrainer/models/trainer.h"
#include "nntrainer/models/transfer/splicing.h"
#include "test/fuzz/parsers.h"

#include <algorithm>

namespace nntrainer::fuzz {
namespace {

/// Larger models are only planned.
constexpr size_t most_bytes_run = size_t{1} << 18, most_context_run = 8;
constexpr size_t samples = 2;

const Environment one_thread{.threads = 1};

/// A file that names another must not lead out of the input's folder.
void refuse_paths(const Input &input, std::string_view name) {
  if (input.text(name).find('/') != std::string::npos)
    fail("{} may hold a path", name);
}

size_t float_bytes(const auto &items, const auto &shape_of) {
  size_t bytes = 0;
  for (const auto &item : items)
    bytes += shape_of(item).elements() * sizeof(float);
  return bytes;
}

bool has_small_weights(const Graph &graph) {
  return float_bytes(graph.weights, [](const Weight &weight) { return weight.spec.shape; }) <=
         most_bytes_run;
}

bool is_small(const Model &model) {
  const Graph &graph = model.graph;
  const size_t arenas = Plan{graph, model.plan_options(false)}.arena_bytes +
                        Plan{graph, model.plan_options(true)}.arena_bytes;
  least_arena_bytes(graph, model.plan_options(true));
  const size_t flowing = float_bytes(graph.edges, [](const Edge &edge) { return edge.shape; }) +
                         float_bytes(graph.labels, [](const Terminal &end) { return end.shape; });
  return has_small_weights(graph) && arenas + flowing <= most_bytes_run;
}

/// Zeros and ones, which suit every input and label.
struct Samples {
  explicit Samples(const Graph &graph) {
    for (const auto *terminals : {&graph.inputs, &graph.labels})
      for (const Terminal &terminal : *terminals) {
        std::vector<float> &array = values.emplace_back(terminal.shape.with(0, samples).elements());
        for (size_t i = 0; i < array.size(); i += 3)
          array[i] = 1;
        source.arrays.emplace_back(array);
      }
  }

  std::vector<std::vector<float>> values;
  DataSource source;
};

void exercise_language_model(const std::string &path) {
  Pretrained files = open_pretrained(path, one_thread.warn);
  if (files.tokenizer)
    exercise(*files.tokenizer);
  const size_t context = std::min(files.context, most_context_run);
  Decoder decoder{std::move(files), one_thread, {.context = context, .chunk = 2}};
  if (has_small_weights(decoder.model.graph))
    decoder.append(std::vector<TokenId>{0, 1, 0});
}

/// Without the files that it would read samples from, or save to.
std::unique_ptr<Model> model_in(const Input &input) {
  if (input.has("part.ini") ||
      lower_case(input.text("model.ini")).find("back") != std::string::npos)
    for (const std::string_view name : {"model.ini", "part.ini"})
      refuse_paths(input, name);
  Description description = nntrainer::read_ini(input.path("model.ini"), one_thread.warn);
  const Settings checked{description, one_thread.warn};
  return with_trained_backbones(portable(std::move(description)), {}, one_thread);
}

void exercise_with_weights(const Input &input, std::string_view name) {
  const auto model = model_in(input);
  if (!has_small_weights(model->graph))
    return;
  model->load(input.path(name), format_of(input.path(name)));
  exercise(*model);
}

} // namespace

void exercise(Model &model) {
  if (!is_small(model))
    return;
  const Samples data{model.graph};
  predict(model, *model.open_data(data.source, false), [](size_t, std::span<const Tensor>) {});
  if (!model.lacks_for_training().empty())
    return;
  const auto &run = model.snapshot().training;
  const bool resumes = run.has_value();
  train(
      model,
      {.train = data.source, .epochs = resumes ? run->progress.epochs + 1 : 1, .resume = resumes});
}

void read_ini(const Input &input) {
  const auto model = model_in(input);
  // What a model file stores must be read back the same.
  const std::string printed = print_ini(model->description);
  try {
    if (print_ini(parse_ini(printed, "printed", nullptr)) != printed)
      fail("it has changed");
  } catch (const Error &error) {
    throw std::logic_error{fmt::format("{}:\n{}", error.what(), printed)};
  }
  exercise(*model);
}

void read_gguf(const Input &input) {
  const std::string path = input.path("model.gguf");
  if (is_pretrained(path))
    return exercise_language_model(path);
  exercise(*Model::open(path, "", {}, one_thread));
}

void read_safetensors(const Input &input) {
  if (input.has("config.json"))
    return exercise_language_model(input.path());
  exercise_with_weights(input, "model.safetensors");
}

void read_bin(const Input &input) {
  if (!input.has("config.json"))
    return exercise_with_weights(input, "model.bin");
  refuse_paths(input, "nntr_config.json");
  exercise_language_model(input.path());
}

void read_onnx(const Input &input) {
  exercise(*Model::open(input.path("model.onnx"), "", {}, one_thread));
}

} // namespace nntrainer::fuzz
