#include "console.h"
#include "fault_signals.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "stop_signal.h"
#include "text.h"

#include <fmt/core.h>

#include <chrono>
#include <system_error>

namespace command {

int run(const Finetune &request) {
  survive_closed_pipes();
  nntr::Model model = load_model(request);

  // If results cannot be printed, the run stops as it would for a signal, and so is saved.
  std::exception_ptr print_failure;
  const auto print_result = [&](const std::string &text) {
    try {
      print_line(text);
      flush_results();
    } catch (const std::system_error &) {
      if (!print_failure)
        print_failure = std::current_exception();
    }
  };

  using Clock = std::chrono::steady_clock;
  std::optional<std::pair<size_t, Clock::time_point>> first;
  nntr::FinetuneOptions options = request.options;
  options.on_step = [&](const nntr::FinetuneStep &step) {
    std::string text = fmt::format("step {:{}}/{}  loss {:#.4g}  {:.0f} tokens/s", step.step,
                                   std::to_string(step.steps).size(), step.steps, step.loss,
                                   step.tokens_per_second);
    if (!first) {
      first.emplace(step.step, Clock::now());
    } else if (step.step < step.steps) {
      const std::chrono::duration<double> spent = Clock::now() - first->second;
      text += fmt::format("  {} left", as_clock(spent.count() / (step.step - first->first) *
                                                (step.steps - step.step)));
    }
    print_result(request.json ? json::finetune_step(step) : text);
  };
  options.on_validation = [&](size_t step, double loss) {
    const std::string text = fmt::format("valid loss {:#.4g} after step {}", loss, step);
    request.json ? note(text) : print_result(text);
  };
  options.should_stop = [&] { return stop_signal() != 0 || print_failure; };

  catch_stop_signals();
  const nntr::FinetuneReport report = model.finetune(options);
  note(fmt::format("{} after step {} ({}). Saved {}.",
                   report.interrupted ? "Interrupted" : "Finished", report.steps,
                   describe_machine(model), options.out));
  if (report.interrupted)
    note("To go on, run the same command with --resume.");
  if (print_failure)
    std::rethrow_exception(print_failure);
  report_profile(model, request);
  return report.interrupted ? stop_status() : 0;
}

} // namespace command
