#include "console.h"
#include "fault_signals.h"
#include "json.h"
#include "loading.h"
#include "nntrainer/base/file.h"
#include "nntrainer/base/text.h"
#include "profile.h"
#include "progress.h"
#include "report/page.h"
#include "report/style.h"
#include "stop_signal.h"
#include "text.h"

#include <fmt/format.h>

#include <algorithm>

namespace command {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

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
  std::string text = fmt::format("{} with {} done, after {:.1f} s ({}).", as_text(report.end),
                                 nntrainer::count_of(report.epochs_done, "epoch"), seconds,
                                 describe_machine(model));
  if (!report.saved.empty())
    text += fmt::format(" Saved {}.", fmt::join(report.saved, " and "));
  else if (request.options.out.empty())
    text += " Nothing was saved, as there is no --out.";
  note(text);
  if (report.end == End::Interrupted && !report.saved.empty())
    note(how_to_resume(request, report));
}

/// `record` is null unless a report is wanted.
nntr::TrainReport train(nntr::Model &model, const Train &request, report::Record *record) {
  Progress progress;
  nntr::TrainOptions options = request.options;
  options.on_step = [&](const nntr::StepReport &step) {
    progress.show(step);
    if (record)
      record->steps.add(step);
  };
  options.on_epoch = [&](const nntr::EpochReport &epoch) {
    if (record)
      record->epochs.push_back(epoch);
    print_line(request.json ? json::epoch(epoch) : epoch_text(epoch));
    flush_results();
  };
  options.should_stop = [&] {
    progress.show_preparation(); // no other callback is called between those batches
    return stop_signal() != 0;
  };

  catch_stop_signals();
  const auto start = Clock::now();
  nntr::TrainReport report = model.train(options);

  report_end(request, model, report, seconds_since(start));
  if (report.test)
    (request.json ? note : print_line)(as_text(*report.test, "test "));
  report_profile(model, request);
  return report;
}

nntr::TrainReport train_with_report(const Train &request) {
  nntrainer::check_room_for(request.report, std::string_view{report::style}.size());
  std::vector<std::string> warnings;
  Train timed = request;
  timed.load.profile = true;
  // Counting the confusion opens the data again, which must not repeat its warnings.
  timed.load.on_warning = [&](const std::string &text) {
    if (std::ranges::count(warnings, text) == 0)
      warn(warnings.emplace_back(text));
  };
  nntr::Model model = load_model(timed);

  report::Record record{request, model};
  const auto write_page = [&, start = Clock::now()] {
    record.finish(model, seconds_since(start));
    record.warnings = warnings;
    nntrainer::AtomicFile file{request.report};
    file.write(report::page(record));
    file.commit();
    note("Wrote the report " + request.report + '.');
  };
  try {
    record.end = train(model, request, &record);
  } catch (const std::runtime_error &error) {
    // The curve of a run that diverged is worth seeing; one that never began has none.
    record.failure = error.what();
    if (!record.steps.points().empty())
      write_page();
    throw;
  }
  write_page();
  return *record.end;
}

int status_of(const nntr::TrainReport &report) {
  return report.end == nntr::TrainReport::End::Interrupted ? stop_status() : 0;
}

} // namespace

int run(const Train &request) {
  survive_closed_pipes();
  if (!request.report.empty())
    return status_of(train_with_report(request));
  nntr::Model model = load_model(request);
  return status_of(train(model, request, nullptr));
}

} // namespace command
