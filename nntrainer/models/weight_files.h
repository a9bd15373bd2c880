#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// The weights are as the file holds them; one that it may lack is empty.
Snapshot read_snapshot(Model &model, const std::string &path, FileFormat format);

void write_snapshot(Model &model, Snapshot snapshot, const std::string &path, FileFormat format);

/// Throws if writing is bound to fail, which a run should know before it starts.
void check_writable(Model &model, const std::string &path, FileFormat format);

} // namespace nntrainer
