#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace nntrainer {

/// The cores that this process may use: its CPU affinity, capped by its cgroup's quota.
size_t usable_cores();

/// The tightest CPU quota of this process's cgroup (v1 or v2) and its ancestors, in cores.
/// `root` is the folder that holds `proc` and `sys`.
std::optional<double> cgroup_quota(const std::string &root = "/");

} // namespace nntrainer
