#pragma once

#include <cstddef>

namespace nntrainer {

/// Names one of a layer's tensors. A slot that was never declared, such as that of a disabled
/// bias, stands for an empty tensor with an empty gradient.
struct Slot {
  size_t index = 0;

  explicit operator bool() const { return index != 0; }
  bool operator==(const Slot &) const = default;
};

} // namespace nntrainer
