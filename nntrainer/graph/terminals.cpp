#include "nntrainer/graph/terminals.h"

#include <algorithm>
#include <map>

namespace nntrainer {

void order_terminals(std::vector<Terminal> &terminals, std::span<const std::string> names,
                     const Graph &graph, const Section &model, std::string_view key) {
  if (names.empty())
    return;
  std::vector<std::string> all;
  all.reserve(terminals.size());
  for (const Terminal &terminal : terminals)
    all.push_back(terminal.name);

  std::map<std::string_view, std::vector<size_t>> by_name;
  for (size_t index = 0; index < terminals.size(); ++index) {
    by_name[terminals[index].name].push_back(index);
    by_name[graph.nodes[terminals[index].node].name].push_back(index);
  }

  std::vector<Terminal> ordered;
  std::vector<bool> is_placed(terminals.size());
  for (const std::string &given : names) {
    const std::string name = Value<Connection>::parse(given).layer;
    const size_t before = ordered.size();
    if (const auto named = by_name.find(name); named != by_name.end())
      for (const size_t index : named->second)
        if (!is_placed[index]) {
          is_placed[index] = true;
          ordered.push_back(terminals[index]);
        }
    if (ordered.size() == before)
      fail("{} {}: \"{}\" is repeated, or is none of {}", model.place(key), key, name,
           join(all, ", "));
  }
  if (const auto left = std::find(is_placed.begin(), is_placed.end(), false);
      left != is_placed.end())
    fail("{} {} leaves out {}; it must name all of {}", model.place(key), key,
         all[left - is_placed.begin()], join(all, ", "));
  terminals = std::move(ordered);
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
