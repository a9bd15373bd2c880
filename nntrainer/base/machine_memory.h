#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace nntrainer {

/// The most that this process could ever have, swap included, whatever others use at present.
struct MemoryCeiling {
  size_t bytes;
  std::string_view cause; ///< such as "the machine has"
};

/// The lowest of the machine's memory, the cgroup's limit and the process's resource limits. `root`
/// is the folder that holds `proc` and `sys`.
MemoryCeiling memory_ceiling(const std::string &root = "/");

bool machine_holds(size_t bytes);

/// Throws with both figures unless it does. Linux would grant the memory, and kill the process
/// once that is used.
void check_machine_holds(size_t bytes, std::string_view purpose, std::string_view remedy);

/// What this process has resident now, mapped files included.
size_t resident_bytes();

} // namespace nntrainer
