#include "nntrainer/base/cgroups.h"

#include "nntrainer/base/text.h"

#include <algorithm>
#include <fstream>

namespace nntrainer {

std::vector<std::string> cgroups_of(std::string_view controller, const std::string &root) {
  std::vector<std::string> folders;
  std::ifstream memberships{root + "/proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    const auto fields = split(line, ':'); // id, controllers (none in v2), group
    if (fields.size() < 3)
      continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0)
      continue;
    std::string folder = root + "/sys/fs/cgroup/";
    if (!fields[1].empty())
      folder.append(controller).push_back('/');
    folders.push_back(folder);
    // The group's name may hold colons of its own.
    const std::string own = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (const std::string_view part : split(own, '/'))
      if (!part.empty())
        folders.push_back(folder.append(part).append("/"));
  }
  return folders;
}

} // namespace nntrainer
