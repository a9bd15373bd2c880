#include "console.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "text.h"

#include <fmt/core.h>

namespace command {

namespace {

void time_tokens(nntr::Model &model, const Bench &request) {
  nntr::TokenBenchmarkOptions options = request.tokens;
  options.seconds = request.options.seconds;
  const nntr::TokenRates rates = model.benchmark_tokens(options);
  if (request.json)
    return print_line(json::token_rates(rates, model));
  if (const auto rate = rates.prompt_tokens_per_second)
    print_line(fmt::format("{:.1f} tokens/s in a prompt of {}", *rate, options.prompt_tokens));
  if (const auto rate = rates.decode_tokens_per_second)
    print_line(fmt::format("{:.1f} tokens/s decoding {}", *rate, options.new_tokens));
  print_line(fmt::format("{}, at a depth of {}", describe_machine(model), options.depth));
}

void time_steps(nntr::Model &model, const Bench &request) {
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
}

} // namespace

int run(const Bench &request) {
  nntr::Model model = load_model(request);
  (model.is_pretrained() || request.counts_tokens ? time_tokens : time_steps)(model, request);
  report_profile(model, request);
  return 0;
}

} // namespace command
