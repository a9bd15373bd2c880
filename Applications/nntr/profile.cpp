#include "profile.h"

#include "console.h"
#include "json.h"
#include "text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace command {
namespace {

namespace fs = std::filesystem;

struct LayerTimes {
  std::string name;
  std::map<std::string, double> by_phase;
  double total = 0;

  void add(const nntr::Profile::Item &item) {
    by_phase[item.phase] += item.seconds;
    total += item.seconds;
  }
};

/// An update is named after its weight, `<layer>.<weight>`.
std::string layer_of(const nntr::Profile::Item &item) {
  return item.phase == "update" ? item.name.substr(0, item.name.rfind('.')) : item.name;
}

/// The slowest layer comes first.
std::string table_by_layer(const nntr::Profile &profile) {
  std::vector<LayerTimes> layers;
  LayerTimes all{"Total"};
  for (const nntr::Profile::Item &item : profile.items) {
    const std::string name = layer_of(item);
    const auto found = std::ranges::find(layers, name, &LayerTimes::name);
    (found != layers.end() ? *found : layers.emplace_back(LayerTimes{name})).add(item);
    all.add(item);
  }
  std::ranges::stable_sort(layers, std::greater{}, &LayerTimes::total);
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

std::system_error cannot_write(const std::string &path, int cause) {
  return {cause, std::generic_category(), path + ": cannot write the trace"};
}

void replace_file(const std::string &path, const std::string &text) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  std::ofstream file{temporary};
  file << text;
  file.close();
  if (file && std::rename(temporary.c_str(), path.c_str()) == 0)
    return;
  const int cause = errno;
  std::remove(temporary.c_str());
  throw cannot_write(path, cause);
}

} // namespace

void check_trace_path(const std::string &path) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw std::runtime_error{path + ": cannot write the trace, as this is not a regular file"};
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0)
    throw cannot_write(path, errno);
}

void report_profile(const nntr::Model &model, const Common &request) {
  if (request.trace.empty())
    return;
  const nntr::Profile profile = model.profile();
  flush_results();
  note(table_by_layer(profile));
  replace_file(request.trace, json::chrome_trace(profile));
}

} // namespace command
