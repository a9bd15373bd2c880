#include "nntrainer/graph/execution_order.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace nntrainer {
namespace {

/// nntrainer puts a fan-out node for each output with several readers right after its layer, so
/// the search meets those readers first, output by output.
std::vector<std::vector<size_t>> successors_of(std::span<const std::vector<Port>> inputs) {
  std::vector<std::map<size_t, std::vector<size_t>>> readers(inputs.size());
  for (size_t node = 0; node < inputs.size(); ++node)
    for (const Port &port : inputs[node])
      readers[port.node][port.output].push_back(node);

  std::vector<std::vector<size_t>> successors(inputs.size());
  for (size_t node = 0; node < inputs.size(); ++node) {
    std::vector<size_t> &all = successors[node], sole_readers;
    for (const auto &[output, nodes] : readers[node]) {
      auto &list = nodes.size() > 1 ? all : sole_readers;
      list.insert(list.end(), nodes.begin(), nodes.end());
    }
    std::ranges::sort(sole_readers);
    all.insert(all.end(), sole_readers.begin(), sole_readers.end());
  }
  return successors;
}

} // namespace

Ordering execution_order(std::span<const std::vector<Port>> inputs) {
  enum class Mark : uint8_t { New, OnPath, Finished };
  const auto successors = successors_of(inputs);
  std::vector<Mark> marks(inputs.size(), Mark::New);
  std::vector<size_t> order, path, successors_seen(inputs.size());

  // No recursion: a chain may be deeper than the stack.
  for (size_t root = 0; root < inputs.size(); ++root) {
    if (marks[root] == Mark::New)
      path.push_back(root);
    while (!path.empty()) {
      const size_t node = path.back();
      marks[node] = Mark::OnPath;
      if (successors_seen[node] == successors[node].size()) {
        marks[node] = Mark::Finished;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const size_t next = successors[node][successors_seen[node]++];
      if (marks[next] == Mark::OnPath)
        return {.cycle = {std::ranges::find(path, next), path.end()}};
      if (marks[next] == Mark::New)
        path.push_back(next);
    }
  }
  std::ranges::reverse(order);
  return {.order = order};
}

} // namespace nntrainer
