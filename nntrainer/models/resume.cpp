#include "nntrainer/models/resume.h"

#include <algorithm>
#include <filesystem>

namespace nntrainer {
namespace {

/// Drops the state of another optimizer, and tells the user if this one's is not all there.
void fit_optimizer_state(Model &model, TrainingState &training) {
  const auto &optimization = model.settings.optimization;
  if (!optimization)
    return;
  decltype(training.optimizer) kept;
  size_t missing = 0;
  for (std::string_view name : optimization->optimizer->state_names()) {
    TensorStore store = training.optimizer[std::string{name}];
    missing += zero_missing(store, model.graph);
    kept.emplace(name, std::move(store));
  }
  training.optimizer = std::move(kept);
  if (missing > 0 && training.progress.steps > 0)
    model.environment.warn(fmt::format(
        "the saved run lacks some or all of the state of {}, which starts again from zero",
        optimization->type));
}

} // namespace

FileFormat checkpoint_format(const std::string &path) {
  return format_named_by(path).value_or(FileFormat::Bin);
}

void choose_starting_point(Model &model, bool resume, const std::string &out) {
  const std::string &file = out.empty() ? model.settings.save_path : out;
  if (resume && format_named_by(file) == FileFormat::Onnx)
    fail("{}: an ONNX file holds no run to resume; train into a .gguf, and convert that", file);
  if (resume && !file.empty() && std::filesystem::exists(file)) {
    model.load(file, checkpoint_format(file));
    if (!model.snapshot().training)
      fail("{}: it holds only weights, so there is no run to resume; train from these weights "
           "instead",
           file);
  }

  std::optional<TrainingState> &training = model.snapshot().training;
  if (resume && !training && file.empty())
    fail("there is no run to resume: name the file that it was saved to");
  if (resume && !training)
    model.environment.warn(file + " does not exist yet, so training starts from the beginning");

  if (training && (resume || model.settings.continue_train))
    return fit_optimizer_state(model, *training);
  // A loop of short runs must not repeat one shuffle and the same dropout masks.
  const bool follows_a_run = training && model.has_trained;
  training =
      TrainingState{{.seed = follows_a_run ? Random{training->progress.seed}.fork("next run").bits()
                                           : model.environment.seed}};
}

} // namespace nntrainer
