#include "console.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "text.h"

#include <fmt/core.h>

#include <numeric>

namespace command {
namespace {

/// Columns are headed by class numbers, since names would make them too wide.
std::string confusion_table(const std::vector<std::vector<size_t>> &counts,
                            std::span<const std::string> names) {
  Row heading{"Actual \\ predicted"};
  for (size_t predicted = 0; predicted < counts.size(); ++predicted)
    heading.push_back(std::to_string(predicted));
  heading.emplace_back("Recall");

  std::vector<Row> rows{heading};
  for (size_t actual = 0; actual < counts.size(); ++actual) {
    Row &row = rows.emplace_back(Row{std::to_string(actual)});
    if (actual < names.size())
      row[0] += " " + class_text(actual, names);
    for (size_t count : counts[actual])
      row.push_back(std::to_string(count));
    const double total = std::accumulate(counts[actual].begin(), counts[actual].end(), 0.);
    row.push_back(total > 0 ? fmt::format("{:.1f}%", 100 * counts[actual][actual] / total) : "-");
  }
  return as_table(rows, 1);
}

} // namespace

int run(const Eval &request) {
  nntr::Model model = load_model(request);
  const nntr::Metrics metrics = model.evaluate(request.data, request.options);

  warn_if_untrained(model, request);
  if (request.options.confusion && metrics.confusion.empty())
    warn(request.model + ": there is no confusion matrix, as the model has no classes");

  if (request.json) {
    print_line(json::evaluation(metrics, model.class_names()));
  } else {
    if (!metrics.confusion.empty())
      print_line(confusion_table(metrics.confusion, model.class_names()) + '\n');
    print_line(fmt::format("{}  samples {}", as_text(metrics), metrics.samples));
  }
  report_profile(model, request);
  return 0;
}

} // namespace command
