#pragma once

#include "nntrainer/graph/graph.h"
#include "nntrainer/models/optimization.h"

namespace nntrainer {

/// The keys of [Model].
struct ModelOptions : GraphOptions {
  size_t epochs = 1;
  size_t accumulation_steps = 1;
  size_t early_stopping_patience = 0;
  float early_stopping_min_delta = 0;
  std::string save_path, save_best_path;
  bool continue_train = false;
  bool memory_optimization = true;
  bool fsu = false;
  std::optional<bool> mixed_precision;
  /// nntrainer's, which are checked and have no effect.
  size_t fsu_lookahead = 0;
  float loss_scale = 1;

  /// Unless the key says otherwise, half-precision activations ask for it.
  bool is_mixed() const {
    return mixed_precision.value_or(model_tensor_type.activations != DataType::FP32);
  }
};

/// All that a description says apart from its layers, checked.
struct Settings : ModelOptions {
  Settings(const Description &description, const Warn &warn);

  std::optional<Optimization> optimization;
  /// The data files that it names, or "".
  std::string train_path, valid_path, test_path;
};

/// The description without what belongs to one machine and one run: a model file that travels must
/// not name files to read or to overwrite.
Description portable(Description description);

} // namespace nntrainer
