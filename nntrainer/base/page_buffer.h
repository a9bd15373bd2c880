#pragma once

#include <cstddef>
#include <memory>

namespace nntrainer {

/// Zeroed memory straight from the system, which gets it back whole when this is destroyed. Unlike
/// the heap's, it is resident only as far as its pages were touched.
class PageBuffer {
public:
  /// Huge pages spare the TLB and spread evenly over a cache; small ones suit memory that is mostly
  /// left unused.
  enum class Pages { Small, Huge };
  static constexpr size_t huge_page_bytes = size_t{2} << 20;

  PageBuffer() = default;
  PageBuffer(size_t bytes, Pages pages);

  std::byte *data() const { return start; }

private:
  struct Unmap {
    size_t bytes;
    void operator()(void *first) const;
  };

  std::unique_ptr<void, Unmap> mapping;
  std::byte *start = nullptr;
};

} // namespace nntrainer
