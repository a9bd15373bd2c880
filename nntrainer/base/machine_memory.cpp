#include "nntrainer/base/machine_memory.h"

#include "nntrainer/base/cgroups.h"
#include "nntrainer/base/error.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>

namespace nntrainer {
namespace {

/// Two of these can still be added.
constexpr size_t unlimited = SIZE_MAX / 2;

/// A missing file and "max" both mean that there is none.
void tighten(size_t &bytes, const std::string &limit_file) {
  if (size_t limit = 0; std::ifstream{limit_file} >> limit)
    bytes = std::min(bytes, limit);
}

} // namespace

MemoryCeiling memory_ceiling(const std::string &root) {
  size_t ram = unlimited, swap = 0;
  std::ifstream totals{root + "/proc/meminfo"};
  std::string key;
  for (size_t kilobytes = 0; totals >> key >> kilobytes;) {
    if (key == "MemTotal:" || key == "SwapTotal:")
      (key == "MemTotal:" ? ram : swap) = kilobytes * 1024;
    totals.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  MemoryCeiling ceiling{ram + swap, "the machine has"};
  const auto lower_to = [&](uint64_t bytes, std::string_view cause) {
    if (bytes < ceiling.bytes)
      ceiling = {bytes, cause};
  };

  size_t both = unlimited;
  for (const std::string &group : cgroups_of("memory", root)) {
    tighten(ram, group + "memory.max");
    tighten(swap, group + "memory.swap.max");
    tighten(ram, group + "memory.limit_in_bytes");
    tighten(both, group + "memory.memsw.limit_in_bytes");
  }
  lower_to(std::min(ram + swap, both), "the cgroup allows");

  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    lower_to(limit.rlim_cur, "ulimit -v allows");
  if (rlimit limit{}; getrlimit(RLIMIT_DATA, &limit) == 0)
    lower_to(limit.rlim_cur, "ulimit -d allows");
  return ceiling;
}

bool machine_holds(size_t bytes) {
  // Reading the limits would take longer than running a model this small.
  constexpr size_t surely_held = size_t{16} << 20;
  return bytes <= surely_held || bytes <= memory_ceiling().bytes;
}

void check_machine_holds(size_t bytes, std::string_view purpose, std::string_view remedy) {
  if (machine_holds(bytes))
    return;
  const MemoryCeiling ceiling = memory_ceiling();
  fail("{} needs {}M of memory, but {} {}M; {}", purpose, ((bytes - 1) >> 20) + 1, ceiling.cause,
       ceiling.bytes >> 20, remedy);
}

size_t resident_bytes() {
  size_t mapped_pages = 0, resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

} // namespace nntrainer
