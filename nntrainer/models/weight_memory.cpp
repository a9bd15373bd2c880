#include "nntrainer/models/weight_memory.h"

#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/streaming.h"

#include <algorithm>

namespace nntrainer {

WeightMemory::WeightMemory(const Graph &graph, const Cpu &cpu, bool training,
                           const std::vector<bool> &streamed)
    : graph{graph}, band_bytes{band_memory_bytes(cpu)}, training{training},
      is_streamed(streamed.size()), mapped_bytes(graph.nodes.size()) {
  for (size_t index = 0; index < streamed.size(); ++index) {
    resident_bytes += working_bytes(graph.weights[index], training);
    if (streamed[index])
      set_streamed(index, true);
  }
}

size_t WeightMemory::bytes() const {
  return resident_bytes + (sorted_mapped_bytes.empty() ? 0 : *sorted_mapped_bytes.rbegin()) +
         (weights_in_bands > 0 ? band_bytes : 0);
}

// The largest go first, since the largest mapped layer sets what streaming itself takes.
void WeightMemory::keep_what_fits(size_t most_bytes) {
  std::vector<size_t> order;
  for (size_t index = 0; index < is_streamed.size(); ++index)
    if (is_streamed[index])
      order.push_back(index);
  std::ranges::stable_sort(order, std::greater{},
                           [&](size_t index) { return bytes_read(graph.weights[index]); });
  for (size_t index : order) {
    set_streamed(index, false);
    if (bytes() > most_bytes)
      set_streamed(index, true);
  }
}

void WeightMemory::set_streamed(size_t index, bool streams) {
  const Weight &weight = graph.weights[index];
  const auto count = [](size_t &total, size_t part, bool is_added) {
    total = is_added ? total + part : total - part;
  };
  is_streamed[index] = streams;
  count(resident_bytes, working_bytes(weight, training), !streams);
  if (is_streamed_in_bands(weight))
    return count(weights_in_bands, 1, streams);
  for (size_t node : weight.users) {
    if (mapped_bytes[node] > 0)
      sorted_mapped_bytes.extract(mapped_bytes[node]);
    count(mapped_bytes[node], resting_bytes(weight), streams);
    if (mapped_bytes[node] > 0)
      sorted_mapped_bytes.insert(mapped_bytes[node]);
  }
}

size_t bytes_read(const Weight &weight) {
  return weight.spec.use == WeightUse::Rows ? 0 : resting_bytes(weight);
}

} // namespace nntrainer
