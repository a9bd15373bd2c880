#pragma once

#include "commands.h"

namespace command {

/// Loads the request's model, whose warnings go to stderr unless the request says otherwise.
nntr::Model load_model(const Common &request);

/// Warns if the model has weights to learn, and the request names none.
void warn_if_untrained(const nntr::Model &model, const Common &request);

/// "avx2 kernels, 2 threads"
std::string describe_machine(const nntr::Model &model);

} // namespace command
