#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace nntrainer {

using NameSet = std::set<std::string, std::less<>>;
/// Each leads from its key to its value.
using NameLinks = std::multimap<std::string, std::string>;

/// These names, with all that the links lead to from them, however indirectly.
inline NameSet all_reached(const NameLinks &links, NameSet names) {
  std::vector<std::string> waiting{names.begin(), names.end()};
  while (!waiting.empty()) {
    auto [link, end] = links.equal_range(waiting.back());
    waiting.pop_back();
    for (; link != end; ++link)
      if (names.insert(link->second).second)
        waiting.push_back(link->second);
  }
  return names;
}

} // namespace nntrainer
