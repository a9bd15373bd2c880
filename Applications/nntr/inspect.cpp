#include "console.h"
#include "json.h"
#include "loading.h"
#include "text.h"

#include <fmt/format.h>

namespace command {
namespace {

std::string layer_table(const nntr::Summary &summary) {
  std::vector<Row> rows{{"Layer", "Type", "Output c:h:w", "Parameters", "Weights", "Outputs"}};
  size_t weight_bytes = 0, output_bytes = 0;
  for (const nntr::LayerSummary &layer : summary.layers) {
    rows.push_back({layer.name, layer.type, shapes_text(layer.outputs),
                    layer.parameters ? with_commas(layer.parameters) : "",
                    layer.weight_bytes ? as_bytes(layer.weight_bytes) : "",
                    layer.output_bytes ? as_bytes(layer.output_bytes) : ""});
    weight_bytes += layer.weight_bytes;
    output_bytes += layer.output_bytes;
  }
  rows.push_back({"Total", "", "", with_commas(summary.parameters), as_bytes(weight_bytes),
                  as_bytes(output_bytes)});
  return as_table(rows, 3);
}

std::string totals_table(const nntr::Summary &summary) {
  return as_table({{"Batch size", with_commas(summary.batch_size)},
                   {"Trainable parameters", with_commas(summary.trainable_parameters)},
                   {"Memory to train",
                    summary.training_bytes ? as_bytes(*summary.training_bytes) : "cannot train"},
                   {"Memory to predict", as_bytes(summary.inference_bytes)}},
                  1);
}

std::string memory_table(const nntr::Summary &summary) {
  std::vector<Row> rows{{"Run", "Weights", "Optimizer", "Activations", "Buffers", "Samples at once",
                         "Layers recomputed", "Streamed"}};
  const auto add = [&](const char *run, const std::optional<nntr::MemoryPlan> &plan) {
    if (plan)
      rows.push_back({run, as_bytes(plan->weight_bytes), as_bytes(plan->optimizer_bytes),
                      as_bytes(plan->activation_bytes), as_bytes(plan->buffer_bytes),
                      with_commas(plan->samples_at_once), with_commas(plan->recomputed_layers),
                      as_bytes(plan->streamed_bytes)});
  };
  add("Train", summary.training_memory);
  add("Predict", summary.inference_memory);
  return rows.size() > 1 ? "\n\n" + as_table(rows, 1) : "";
}

/// A limit that leaves room only for predicting may be just what the user means.
void check_limit(const nntr::Summary &summary, const Inspect &request) {
  const size_t limit = request.load.memory_limit;
  std::vector<std::string> needs;
  const auto note = [&](const char *run, size_t bytes) {
    if (limit > 0 && bytes > limit)
      needs.push_back(fmt::format("{} this model needs a memory limit of at least {}K", run,
                                  (bytes + 1023) / 1024));
  };
  note("training", summary.training_bytes.value_or(0));
  note("running", summary.inference_bytes);
  if (needs.empty())
    return;
  const std::string message = fmt::format("{}: {}", request.model, fmt::join(needs, "; "));
  if (summary.inference_bytes > limit)
    throw std::runtime_error{message};
  warn(message);
}

/// For use between DOT's double quotes.
std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (char letter : text) {
    if (letter == '"' || letter == '\\')
      escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string dot_graph(const nntr::Summary &summary) {
  std::string graph = "digraph model {\n  node [shape=box];\n";
  for (const nntr::LayerSummary &layer : summary.layers) {
    const std::string name = dot_escaped(layer.name);
    graph += fmt::format("  \"{0}\" [label=\"{0}\\n{1}\\n{2}\"];\n", name, dot_escaped(layer.type),
                         shapes_text(layer.outputs));
    for (const std::string &input : layer.inputs)
      graph += fmt::format("  \"{}\" -> \"{}\";\n", dot_escaped(input), name);
  }
  return graph + "}";
}

} // namespace

int run(const Inspect &request) {
  const nntr::Model model = load_model(request);
  if (request.ini) {
    print(model.ini());
    return 0;
  }

  const nntr::Summary summary = model.summary();
  check_limit(summary, request);
  if (request.dot)
    print_line(dot_graph(summary));
  else if (request.json)
    print_line(json::summary(summary, model.class_names()));
  else
    print_line(layer_table(summary) + "\n\n" + totals_table(summary) + memory_table(summary));
  return 0;
}

} // namespace command
