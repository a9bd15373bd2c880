#include "console.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "text.h"

#include <fmt/core.h>

namespace command {

int run(const Bench &request) {
  nntr::Model model = load_model(request);
  const nntr::BenchmarkReport report = model.benchmark(request.options);

  if (request.json) {
    print_line(json::benchmark(report, model));
  } else {
    const size_t batch_size = model.summary().batch_size;
    print_line(fmt::format("{:.3f} ms a {} at batch {} (median of {}), {:.1f} samples/s",
                           1e3 * report.step_seconds,
                           request.options.inference ? "forward pass" : "training step", batch_size,
                           report.steps, batch_size / report.step_seconds));
    print_line(describe_machine(model) + ", " + as_bytes(report.planned_bytes) + " planned");
  }
  report_profile(model, request);
  return 0;
}

} // namespace command
