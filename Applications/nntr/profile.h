#pragma once

#include "commands.h"

namespace command {

/// Fails now for a trace that could not be written after the run.
void check_trace_path(const std::string &path);

/// If the request asks for a profile, shows its table on stderr and writes its trace.
void report_profile(const nntr::Model &model, const Common &request);

} // namespace command
