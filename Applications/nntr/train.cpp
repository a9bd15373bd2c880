#include "console.h"
#include "json.h"
#include "loading.h"
#include "profile.h"
#include "progress.h"
#include "stop_signal.h"
#include "text.h"

#include <fmt/format.h>

namespace command {
namespace {

std::string epoch_text(const nntr::EpochReport &report) {
  return fmt::format("epoch {:{}}/{}  {}{}  {:.1f} s", report.epoch,
                     std::to_string(report.epochs).size(), report.epochs, as_text(report.train),
                     report.valid ? "  " + as_text(*report.valid, "valid ") : "", report.seconds);
}

std::string how_to_resume(const Train &request, const nntr::TrainReport &report) {
  const std::string &file = request.options.out.empty() ? report.saved.back() : request.options.out;
  if (has_extension(file, ".safetensors"))
    return "That holds only weights: --weights starts a new run from them.";
  if (has_extension(file, ".onnx"))
    return "That holds no state of the run: training it as the model starts a new one.";
  return fmt::format("To go on, run the same command {}.{}",
                     request.options.resume ? "again" : "with --resume",
                     has_extension(file, ".gguf") ? "" : " It will repeat the unfinished epoch.");
}

void report_end(const Train &request, const nntr::Model &model, const nntr::TrainReport &report,
                double seconds) {
  using End = nntr::TrainReport::End;
  const char *end = report.end == End::Finished       ? "Finished"
                    : report.end == End::StoppedEarly ? "Stopped early"
                                                      : "Interrupted";
  std::string text =
      fmt::format("{} with {} epoch{} done, after {:.1f} s ({}).", end, report.epochs_done,
                  report.epochs_done == 1 ? "" : "s", seconds, describe_machine(model));
  if (!report.saved.empty())
    text += fmt::format(" Saved {}.", fmt::join(report.saved, " and "));
  else if (request.options.out.empty())
    text += " Nothing was saved, as there is no --out.";
  note(text);
  if (report.end == End::Interrupted && !report.saved.empty())
    note(how_to_resume(request, report));
}

} // namespace

int run(const Train &request) {
  nntr::Model model = load_model(request);

  Progress progress;
  nntr::TrainOptions options = request.options;
  options.on_step = [&](const nntr::StepReport &step) { progress.show(step); };
  options.on_epoch = [&](const nntr::EpochReport &epoch) {
    print_line(request.json ? json::epoch(epoch) : epoch_text(epoch));
    flush_results();
  };
  options.should_stop = [] { return stop_signal() != 0; };

  catch_stop_signals();
  const auto start = std::chrono::steady_clock::now();
  const nntr::TrainReport report = model.train(options);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  report_end(request, model, report, time.count());
  if (report.test)
    (request.json ? note : print_line)(as_text(*report.test, "test "));
  report_profile(model, request);
  return report.end == nntr::TrainReport::End::Interrupted ? stop_status() : 0;
}

} // namespace command
