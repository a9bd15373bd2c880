#include "nntrainer/graph/terminals.h"

#include <algorithm>
#include <utility>

namespace nntrainer {

void order_terminals(std::vector<Terminal> &terminals, std::span<const std::string> names,
                     const Graph &graph, const Section &model, std::string_view key) {
  if (names.empty())
    return;
  std::vector<std::string> all;
  all.reserve(terminals.size());
  for (const Terminal &terminal : terminals)
    all.push_back(terminal.name);

  auto rest = terminals.begin();
  for (const std::string &given : names) {
    const std::string name = Value<Connection>::parse(given).layer;
    const auto named = [&](const Terminal &terminal) {
      return terminal.name == name || graph.nodes[terminal.node].name == name;
    };
    const auto first = std::exchange(rest, std::stable_partition(rest, terminals.end(), named));
    if (rest == first)
      fail("{} {}: \"{}\" is repeated, or is none of {}", model.place(key), key, name,
           join(all, ", "));
  }
  if (rest != terminals.end())
    fail("{} {} leaves out {}; it must name all of {}", model.place(key), key, rest->name,
         join(all, ", "));
}

void mark_index_inputs(Graph &graph) {
  std::vector<size_t> limits(graph.edges.size(), none);
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node &node = graph.nodes[index];
    size_t passed_on = none;
    if (node.weights.empty())
      for (size_t edge : node.outputs)
        passed_on = std::min(passed_on, limits[edge]);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const size_t own = node.spec[node.spec.inputs[i]].index_limit;
      limits[node.inputs[i]] = std::min(limits[node.inputs[i]], own ? own : passed_on);
    }
  }
  for (Terminal &input : graph.inputs)
    input.index_limit = limits[input.edge] == none ? 0 : limits[input.edge];
}

} // namespace nntrainer
