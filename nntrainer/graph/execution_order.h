#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nntrainer {

/// An output of a node.
struct Port {
  size_t node;
  size_t output;
};

struct Ordering {
  std::vector<size_t> order;
  /// If the graph has a cycle: its nodes, each read by the next. `order` is then empty.
  std::vector<size_t> cycle;
};

/// Sorts nodes, given the inputs of each, exactly as nntrainer does, because its `.bin` files and
/// `.dat` records follow that order: a reversed depth-first postorder, in which the later declared
/// of two parallel branches comes first.
Ordering execution_order(std::span<const std::vector<Port>> inputs);

} // namespace nntrainer
