#include "nntrainer/base/core_count.h"

#include "nntrainer/base/text.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>

namespace nntrainer {
namespace {

namespace fs = std::filesystem;

std::optional<double> quota_of(const fs::path &group) {
  // "max" in v2 fails to parse, and v1 writes -1: both mean no limit.
  double quota = 0, period = 0;
  if (std::ifstream v2{group / "cpu.max"}) {
    v2 >> quota >> period;
  } else {
    std::ifstream{group / "cpu.cfs_quota_us"} >> quota;
    std::ifstream{group / "cpu.cfs_period_us"} >> period;
  }
  return quota > 0 && period > 0 ? std::optional{quota / period} : std::nullopt;
}

} // namespace

std::optional<double> cgroup_quota(const std::string &root) {
  std::optional<double> tightest;
  std::ifstream memberships{fs::path{root} / "proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    const auto fields = split(line, ':'); // id, controllers (none in v2), group
    if (fields.size() < 3)
      continue;
    const auto controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::ranges::find(controllers, "cpu") == controllers.end())
      continue;
    const fs::path mount = fs::path{root} / "sys/fs/cgroup" / (fields[1].empty() ? "" : "cpu");
    // The group's name may hold colons of its own.
    const fs::path own = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (fs::path group = own.relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / group))
        tightest = std::min(*quota, tightest.value_or(*quota));
      if (group.empty())
        break;
    }
  }
  return tightest;
}

size_t usable_cores() {
  cpu_set_t affinity;
  size_t cores = sched_getaffinity(0, sizeof affinity, &affinity) == 0
                     ? static_cast<size_t>(CPU_COUNT(&affinity))
                     : std::thread::hardware_concurrency();
  if (const auto quota = cgroup_quota())
    cores = std::min(cores, static_cast<size_t>(std::ceil(*quota)));
  return std::max<size_t>(cores, 1);
}

} // namespace nntrainer
