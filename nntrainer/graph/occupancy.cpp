#include "nntrainer/graph/occupancy.h"

#include <algorithm>
#include <utility>

namespace nntrainer {

size_t Occupancy::place(const Block &block) {
  if (block.bytes == 0)
    return 0;
  visits.clear();
  visit(block, 0, 0, times - 1);

  size_t offset = 0;
  for (bool has_moved = true; std::exchange(has_moved, false);)
    for (const auto &[node, is_covered] : visits) {
      const Ranges &taken = is_covered ? node->within : node->throughout;
      for (auto next = std::ranges::upper_bound(taken, offset, {}, &Range::end);
           next != taken.end() && next->begin < offset + block.bytes; ++next) {
        offset = next->end;
        has_moved = true;
      }
    }

  for (const auto &[node, is_covered] : visits) {
    add(node->within, {offset, offset + block.bytes});
    if (is_covered)
      add(node->throughout, {offset, offset + block.bytes});
  }
  return offset;
}

void Occupancy::clear() {
  for (Node &node : nodes) {
    node.throughout.clear();
    node.within.clear();
  }
}

// A node is followed by all of its earlier half, and then by all of its later one.
void Occupancy::visit(const Block &block, size_t node, size_t first, size_t last) {
  if (block.last < first || last < block.first)
    return;
  const bool is_covered = block.first <= first && last <= block.last;
  visits.push_back({&nodes[node], is_covered});
  if (is_covered)
    return;
  const size_t middle = (first + last) / 2;
  visit(block, node + 1, first, middle);
  visit(block, node + 2 * (middle - first + 1), middle + 1, last);
}

void Occupancy::add(Ranges &ranges, Range range) {
  const auto first = std::ranges::lower_bound(ranges, range.begin, {}, &Range::end);
  const auto end = std::ranges::upper_bound(first, ranges.end(), range.end, {}, &Range::begin);
  if (first == end) {
    ranges.insert(first, range);
    return;
  }
  *first = {std::min(range.begin, first->begin), std::max(range.end, std::prev(end)->end)};
  ranges.erase(std::next(first), end);
}

} // namespace nntrainer
