#include "profile.h"

#include "console.h"
#include "json.h"
#include "nntrainer/base/file.h"
#include "text.h"

#include <fmt/core.h>

#include <algorithm>

namespace command {
namespace {

std::string table_by_layer(const nntr::Profile &profile) {
  LayerTimes all{"Total"};
  for (const nntr::Profile::Item &item : profile.items)
    all.add(item);
  std::vector<LayerTimes> layers = times_by_layer(profile);
  layers.push_back(all);

  std::vector<Row> rows{{"Layer", "Forward ms", "Backward ms", "Update ms", "Share"}};
  std::vector<std::string> phases{"forward", "backward", "update"};
  if (all.by_phase.contains("recompute")) {
    rows[0].insert(rows[0].end() - 1, "Recompute ms");
    phases.emplace_back("recompute");
  }
  for (const LayerTimes &layer : layers) {
    Row &row = rows.emplace_back(Row{layer.name});
    for (const std::string &phase : phases) {
      const auto time = layer.by_phase.find(phase);
      row.push_back(time == layer.by_phase.end() ? "-" : fmt::format("{:.2f}", 1e3 * time->second));
    }
    row.push_back(fmt::format("{:.1f}%", all.total > 0 ? 100 * layer.total / all.total : 0));
  }
  return as_table(rows, 1);
}

} // namespace

std::vector<LayerTimes> times_by_layer(const nntr::Profile &profile) {
  std::vector<LayerTimes> layers;
  std::map<std::string_view, size_t> places;
  for (const nntr::Profile::Item &item : profile.items) {
    const auto [place, is_new] = places.emplace(item.name, layers.size());
    (is_new ? layers.emplace_back(LayerTimes{item.name}) : layers[place->second]).add(item);
  }
  std::ranges::stable_sort(layers, std::greater{}, &LayerTimes::total);
  return layers;
}

void report_profile(const nntr::Model &model, const Common &request) {
  if (request.trace.empty())
    return;
  const nntr::Profile profile = model.profile();
  flush_results();
  note(table_by_layer(profile));
  nntrainer::AtomicFile trace{request.trace};
  trace.write(json::chrome_trace(profile));
  trace.commit();
}

} // namespace command
