#pragma once

#include "nntrainer/tensor/shape.h"

#include <cstdint>

namespace nntrainer {

/// Steps between neighbours along each axis, in elements.
using Strides = std::array<size_t, max_rank>;

/// The order in which the axes of a dense tensor lie in memory. It changes no index or shape.
class Layout {
public:
  /// Row-major, for any rank.
  static constexpr Layout planar() { return {}; }
  /// b:c:h:w stored as b, h, w, c.
  static Layout channels_last() { return innermost({1}); }
  /// b:c:h:w stored with the given axes last. Both groups keep their own order.
  static Layout innermost(std::span<const size_t> axes);
  static Layout innermost(std::initializer_list<size_t> axes) {
    return innermost(std::span{axes.begin(), axes.size()});
  }

  Strides strides(const Shape &shape) const;

  /// Whether both put every element of `shape` in the same place, as when c is 1.
  bool equivalent(const Layout &other, const Shape &shape) const;

  bool operator==(const Layout &) const = default;

private:
  std::array<uint8_t, max_rank> order{0, 1, 2, 3, 4, 5};
};

} // namespace nntrainer
