#include "report/record.h"

#include "loading.h"
#include "stop_signal.h"

#include <fmt/core.h>

#include <future>

namespace command::report {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_stretches = 400;
constexpr std::chrono::milliseconds patience = 3s, tick = 20ms;

nntr::Data data_of(nntr::Data given, const nntr::Description &description,
                   const std::string &role) {
  for (const auto &[section, key] :
       {std::pair<std::string, std::string>{role + "_set", "path"}, {"dataset", role + "data"}})
    if (const nntr::Settings settings = description.settings(section);
        given.empty() && settings.contains(key))
      given.paths = {settings.at(key)};
  return given;
}

/// Someone who has asked the command to stop waits for this only a little.
nntr::Metrics evaluate_unless_stopped(nntr::Model &model, const nntr::Data &data) {
  std::future<void> watcher;
  std::promise<void> running; // its end releases the watcher, which is then waited for
  watcher = std::async(std::launch::async, [&model, ended = running.get_future()] {
    for (auto waited = 0ms; ended.wait_for(tick) == std::future_status::timeout;) {
      waited += stop_signal() != 0 ? tick : 0ms;
      if (waited >= patience)
        model.cancel();
    }
  });
  return model.evaluate(data, {.confusion = true});
}

Confusion count_confusion(nntr::Model &model, const Record &record) {
  const auto [data, role] = !record.test.empty() && record.end->test
                                ? std::pair{&record.test, "test"}
                            : !record.valid.empty() ? std::pair{&record.valid, "validation"}
                                                    : std::pair{&record.train, "training"};
  try {
    return {evaluate_unless_stopped(model, *data).confusion,
            fmt::format("The last weights, on the {} data.", role)};
  } catch (const nntr::Cancelled &) {
    return {{}, "Left out, so as not to delay the stop. nntr eval --confusion counts it."};
  } catch (const std::runtime_error &error) {
    return {{}, fmt::format("There is none: {}.", error.what())};
  }
}

} // namespace

void StepLosses::Stretch::join(const Stretch &next) {
  *this = {next.end, loss_sum + next.loss_sum, samples + next.samples, steps + next.steps};
}

void StepLosses::add(const nntr::StepReport &step) {
  const nntr::StepReport before = step.epoch == last.epoch ? last : nntr::StepReport{};
  last = step;
  // Reports hold the epoch's mean so far, so the first after a resume is not of one step.
  if (before.samples_done == 0 && step.samples_done > batch_size)
    return;

  if (stretches.size() == most_stretches && stretches.back().steps == steps_in_stretch) {
    for (size_t i = 0; i < most_stretches / 2; ++i) {
      stretches[i] = stretches[2 * i];
      stretches[i].join(stretches[2 * i + 1]);
    }
    stretches.resize(most_stretches / 2);
    steps_in_stretch *= 2;
  }
  if (stretches.empty() || stretches.back().steps == steps_in_stretch)
    stretches.emplace_back();
  stretches.back().join({step.epoch - 1 + static_cast<double>(step.samples_done) / step.samples,
                         step.loss * step.samples_done - before.loss * before.samples_done,
                         step.samples_done - before.samples_done, 1});
}

std::vector<Point> StepLosses::points() const {
  std::vector<Point> points;
  points.reserve(stretches.size());
  for (const Stretch &stretch : stretches)
    points.push_back({stretch.end, stretch.loss_sum / stretch.samples});
  return points;
}

Record::Record(const Train &request, const nntr::Model &model)
    : request{request}, summary{model.summary()}, ini{model.ini()},
      machine{describe_machine(model)}, steps{summary.batch_size} {
  const nntr::Description description = model.description();
  train = data_of(request.options.train, description, "train");
  valid = data_of(request.options.valid, description, "valid");
  test = data_of(request.options.test, description, "test");
}

void Record::finish(nntr::Model &model, double run_seconds) {
  seconds = run_seconds;
  profile = model.profile();
  class_names = model.class_names();
  const bool has_classes =
      epochs.empty() ? summary.outputs.front().holds_classes : !!epochs.back().train.accuracy;
  if (end && has_classes)
    confusion = count_confusion(model, *this);
}

} // namespace command::report
