#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// As the extension says; nntrainer's `save_path` is a `.bin` whatever its name.
FileFormat checkpoint_format(const std::string &path);

/// Gives the model the training state that a run starts from: a fresh one, or with `resume` or
/// `continue_train` the one that it has loaded. `resume` first loads `out`, or else `save_path`.
void choose_starting_point(Model &model, bool resume, const std::string &out);

} // namespace nntrainer
