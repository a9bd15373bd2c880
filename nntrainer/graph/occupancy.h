#pragma once

#include "nntrainer/graph/arena.h"

namespace nntrainer {

/// Which bytes of an arena are taken, and when. It is a binary tree over time whose nodes hold
/// merged ranges of bytes, so placing a block does not visit each of those before it.
class Occupancy {
public:
  /// For blocks that live before the time `times`.
  explicit Occupancy(size_t times) : times{times}, nodes(2 * times) {}

  /// Takes the lowest gap that holds the block for its whole life, and returns its offset.
  size_t place(const Block &block);
  void clear();

private:
  struct Range {
    size_t begin, end;
  };
  /// In order, and none touches another.
  using Ranges = std::vector<Range>;
  struct Node {
    Ranges throughout; ///< taken for all of the node's time, but not for all of its parent's
    Ranges within;     ///< those, and the same of all nodes below
  };
  struct Visit {
    Node *node;
    bool is_covered; ///< by the block's life
  };

  /// Lists the nodes that the block's life meets, from `node` down to those that it covers.
  void visit(const Block &block, size_t node, size_t first, size_t last);
  static void add(Ranges &ranges, Range range);

  size_t times;
  std::vector<Node> nodes;
  std::vector<Visit> visits;
};

} // namespace nntrainer
