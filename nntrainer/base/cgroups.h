#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

/// The folders, each with a final slash, whose limits bind this process for a controller such as
/// "cpu": those of its cgroup (v1 or v2) and of that one's ancestors. `root` is the folder that
/// holds `proc` and `sys`.
std::vector<std::string> cgroups_of(std::string_view controller, const std::string &root);

} // namespace nntrainer
