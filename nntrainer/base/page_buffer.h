#pragma once

#include <cstddef>
#include <span>

namespace nntrainer {

/// Zeroed memory straight from the system, which gets it back whole when this is destroyed. Unlike
/// the heap's, it is resident exactly as far as it was touched.
class PageBuffer {
public:
  /// Huge pages speed up reading much memory; small ones suit memory that is mostly left unused.
  enum class Pages { Small, Huge };

  PageBuffer(size_t bytes, Pages pages);
  PageBuffer(PageBuffer &&other) noexcept;
  ~PageBuffer();

  std::byte *data() const { return mapping.data(); }

private:
  std::span<std::byte> mapping;
};

/// What this process has resident now, mapped files included.
size_t resident_bytes();

} // namespace nntrainer
