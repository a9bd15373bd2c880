#include "profile.h"
#include "report/html.h"
#include "report/page.h"

#include <fmt/core.h>

#include <algorithm>

namespace command::report {
namespace {

constexpr size_t most_unfolded = 40, longest_list = 15;

/// A layer, or work that belongs to none, such as a change of layout.
struct Cost {
  nntr::LayerSummary layer;
  LayerTimes times;

  size_t bytes() const { return layer.weight_bytes + layer.output_bytes; }
};

/// In the order of running.
std::vector<Cost> costs_of(const Record &record) {
  std::map<std::string, LayerTimes> timed;
  for (const LayerTimes &times : times_by_layer(record.profile))
    timed[times.name] = times;
  std::vector<Cost> costs;
  for (const nntr::LayerSummary &layer : record.summary.layers) {
    costs.push_back({layer, timed[layer.name]});
    timed.erase(layer.name);
  }
  for (const auto &[name, times] : timed)
    costs.push_back({{name}, times});
  return costs;
}

std::string as_duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", 1e3 * seconds) : fmt::format("{:.2f} s", seconds);
}

/// What bars and shares are measured against.
struct Scale {
  double seconds = 0, longest = 0;
  size_t largest = 0;
};

std::string cost_table(std::span<const Cost> costs, const Scale &scale) {
  std::vector<Row> rows{
      {"Layer", "Type", "Output", "Parameters", "Time", "Share", "", "Weights", "Outputs", ""}};
  const auto size_text = [](size_t bytes) { return bytes > 0 ? as_bytes(bytes) : ""; };
  for (const auto &[layer, times] : costs) {
    std::vector<std::pair<std::string, double>> phases;
    for (const char *phase : {"forward", "recompute", "backward", "update"})
      if (times.by_phase.contains(phase))
        phases.emplace_back(phase, times.by_phase.at(phase));
    rows.push_back(
        {name_html(layer.name), escaped(layer.type), name_html(shapes_text(layer.outputs)),
         layer.parameters > 0 ? with_commas(layer.parameters) : "",
         phases.empty() ? "" : as_duration(times.total),
         phases.empty() ? "" : percent(times.total, scale.seconds), bar(phases, scale.longest),
         size_text(layer.weight_bytes), size_text(layer.output_bytes),
         bar({{"weights", layer.weight_bytes}, {"activations", layer.output_bytes}},
             scale.largest)});
  }
  return table(rows, 3);
}

template <class Measure>
std::string leaders(std::vector<Cost> costs, const Scale &scale, const char *word,
                    Measure measure) {
  std::ranges::stable_sort(costs, std::greater{}, measure);
  return fmt::format("<h3>The {} {}</h3>{}", longest_list, word,
                     cost_table(std::span{costs}.first(longest_list), scale));
}

} // namespace

std::string layers_card(const Record &record) {
  const std::vector<Cost> costs = costs_of(record);
  Scale scale;
  bool recomputes = false;
  for (const Cost &cost : costs) {
    scale.seconds += cost.times.total;
    scale.longest = std::max(scale.longest, cost.times.total);
    scale.largest = std::max(scale.largest, cost.bytes());
    recomputes |= cost.times.by_phase.contains("recompute");
  }

  std::vector<Key> keys{{"forward", "forward"},
                        {"backward", "backward"},
                        {"update", "update"},
                        {"weights", "weights"},
                        {"activations", "outputs"}};
  if (recomputes)
    keys.insert(keys.begin() + 1, {"recompute", "recomputed"});
  std::string content = cost_table(costs, scale);
  if (costs.size() > most_unfolded)
    content = leaders(costs, scale, "slowest", [](const Cost &cost) { return cost.times.total; }) +
              leaders(costs, scale, "largest", &Cost::bytes) +
              folded(fmt::format("All {}, in the order of running", costs.size()), content);
  return card(
      "layers", "Time and memory by layer",
      fmt::format("{} in all{}. Fused layers count for the one that does the work. Outputs are "
                  "those of a batch of {}, before any memory is reused.",
                  as_duration(scale.seconds),
                  record.valid.empty() && record.test.empty() ? "" : ", with scoring",
                  with_commas(record.summary.batch_size)),
      legend(keys) + content);
}

std::string memory_card(const Record &record) {
  if (!record.summary.training_memory)
    return "";
  const nntr::MemoryPlan &plan = *record.summary.training_memory;
  std::vector<Key> keys;
  std::vector<std::pair<std::string, double>> parts;
  size_t total = 0;
  for (const auto &[style, label, bytes] :
       {std::tuple{"weights", "weights", plan.weight_bytes},
        {"optimizer", "optimizer", plan.optimizer_bytes},
        {"activations", "activations and gradients", plan.activation_bytes},
        {"buffers", "workspaces and batches", plan.buffer_bytes}}) {
    keys.push_back({style, fmt::format("{} <b>{}</b>", label, as_bytes(bytes))});
    parts.emplace_back(style, bytes);
    total += bytes;
  }
  return card("memory", "Memory of a training step",
              fmt::format("As planned. Samples at once: {}. Layers recomputed: {}.",
                          with_commas(plan.samples_at_once), with_commas(plan.recomputed_layers)),
              bar(parts, total) + legend(keys));
}

} // namespace command::report
