#pragma once

#include "commands.h"

// What `nntr train --report` shows of a run.
namespace command::report {

struct Point {
  double x, y;
};

/// The loss within epochs, as the means of stretches of steps. A longer run has longer stretches,
/// so its memory and its page do not grow.
class StepLosses {
public:
  explicit StepLosses(size_t batch_size) : batch_size{batch_size} {}

  void add(const nntr::StepReport &step);
  /// By epochs done.
  std::vector<Point> points() const;

private:
  struct Stretch {
    double end = 0, loss_sum = 0;
    size_t samples = 0, steps = 0;

    void join(const Stretch &next);
  };

  size_t batch_size;
  size_t steps_in_stretch = 1;
  nntr::StepReport last{};
  std::vector<Stretch> stretches;
};

struct Confusion {
  std::vector<std::vector<size_t>> counts;
  /// The data that was counted, or why none was.
  std::string remark;
};

struct Record {
  Record(const Train &request, const nntr::Model &model);

  /// Once the run is over, however it ended. It leaves the weights as they are.
  void finish(nntr::Model &model, double run_seconds);

  const Train &request;
  const nntr::Summary summary;
  const std::string ini, machine;
  /// As the command line or the description names them.
  nntr::Data train, valid, test;

  std::vector<std::string> warnings;
  StepLosses steps;
  std::vector<nntr::EpochReport> epochs;
  /// If the run failed, there is only the message.
  std::optional<nntr::TrainReport> end;
  std::string failure;

  double seconds = 0;
  nntr::Profile profile;
  std::vector<std::string> class_names;
  Confusion confusion;
};

} // namespace command::report
