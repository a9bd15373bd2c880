#include "console.h"
#include "json.h"
#include "loading.h"
#include "text.h"

#include <fmt/core.h>

namespace command {
namespace {

std::string table_of(const std::vector<nntr::WeightReport> &reports) {
  std::vector<Row> rows{{"weight", "type", "elements", "before", "after", "error"}};
  size_t elements = 0, before = 0, after = 0;
  for (const nntr::WeightReport &weight : reports) {
    rows.push_back({weight.name, weight.type, with_commas(weight.elements),
                    as_bytes(weight.bytes_before), as_bytes(weight.bytes),
                    fmt::format("{:.3f}%", 100 * weight.relative_error)});
    elements += weight.elements;
    before += weight.bytes_before;
    after += weight.bytes;
  }
  rows.push_back({"total", "", with_commas(elements), as_bytes(before), as_bytes(after), ""});
  return as_table(rows, 2);
}

} // namespace

int run(const Convert &request) {
  nntr::Model model = load_model(request);
  const std::vector<nntr::WeightReport> reports = model.save(request.out, request.options);
  if (!has_extension(request.out, ".ini"))
    warn_if_untrained(model, request);

  if (request.json)
    for (const nntr::WeightReport &report : reports)
      print_line(json::weight(report));
  else if (!reports.empty())
    print_line(table_of(reports));
  return 0;
}

} // namespace command
