#pragma once

#include "nntrainer/base/page_buffer.h"

#include <cstddef>
#include <memory>

namespace nntrainer {

/// A cache line, and the widest vector.
constexpr size_t buffer_alignment = 64;

constexpr size_t divide_up(size_t n, size_t divisor) { return (n + divisor - 1) / divisor; }
constexpr size_t round_up(size_t n, size_t multiple) { return divide_up(n, multiple) * multiple; }

/// Zeroed, aligned memory. The pages of a large buffer cost nothing until they are touched.
class AlignedBuffer {
public:
  AlignedBuffer() = default;
  explicit AlignedBuffer(size_t bytes);

  std::byte *data() const { return start; }
  size_t size() const { return bytes; }

private:
  struct Free {
    void operator()(void *block) const;
  };

  std::unique_ptr<void, Free> heap_block;
  PageBuffer pages;
  std::byte *start = nullptr;
  size_t bytes = 0;
};

} // namespace nntrainer
