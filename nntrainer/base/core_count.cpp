#include "nntrainer/base/core_count.h"

#include "nntrainer/base/cgroups.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

namespace nntrainer {
namespace {

std::optional<double> quota_of(const std::string &group) {
  // "max" in v2 fails to parse, and v1 writes -1: both mean no limit.
  double quota = 0, period = 0;
  if (std::ifstream v2{group + "cpu.max"}) {
    v2 >> quota >> period;
  } else {
    std::ifstream{group + "cpu.cfs_quota_us"} >> quota;
    std::ifstream{group + "cpu.cfs_period_us"} >> period;
  }
  return quota > 0 && period > 0 ? std::optional{quota / period} : std::nullopt;
}

} // namespace

std::optional<double> cgroup_quota(const std::string &root) {
  std::optional<double> tightest;
  for (const std::string &group : cgroups_of("cpu", root))
    if (const auto quota = quota_of(group))
      tightest = std::min(*quota, tightest.value_or(*quota));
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
