#pragma once

#include "nntrainer/models/scorer.h"
#include "nntrainer/models/settings.h"

#include <map>

namespace nntrainer {

/// Where a run stands. Every random draw follows from the seed, the epoch and the position in it,
/// so with the optimizer's state this is all that an exact resume needs.
struct Progress {
  uint64_t seed = 0;
  uint64_t epochs = 0; ///< whole ones
  uint64_t steps = 0;
  /// Of the epoch under way, whose position is `score.samples`.
  Score score;
  uint64_t data_size = 0;
  /// Of the model that is being fine-tuned, whose frozen weights a checkpoint leaves out.
  uint64_t base_checksum = 0;

  /// The evaluation that `save_best_path` holds.
  double best_accuracy = -1, best_loss = 0;
  /// For early stopping.
  double lowest_loss = std::numeric_limits<double>::max();
  uint64_t stale_epochs = 0;
};

struct TrainingState {
  Progress progress;
  /// By the optimizer's state names.
  std::map<std::string, TensorStore, std::less<>> optimizer;
};

/// All of a model that changes as it learns, and so all that a file holds beside the description.
struct Snapshot {
  TensorStore weights;
  std::vector<std::string> class_names;
  /// For each input and then each label; empty where no table has named them.
  std::vector<ColumnNames> column_names;
  std::optional<TrainingState> training;
};

enum class FileFormat { Gguf, Safetensors, Bin, Onnx };

/// The format that the extension names, if any.
std::optional<FileFormat> format_named_by(const std::string &path);
/// Throws if it names none.
FileFormat format_of(const std::string &path);

} // namespace nntrainer
