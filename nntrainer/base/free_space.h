#pragma once

#include <cstddef>
#include <string>

namespace nntrainer {

/// Throws if an AtomicFile of `bytes` could not be written at `path` now.
void check_room_for(const std::string &path, size_t bytes);

} // namespace nntrainer
