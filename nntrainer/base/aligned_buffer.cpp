#include "nntrainer/base/aligned_buffer.h"

#include "nntrainer/base/error.h"

#include <sys/mman.h>

#include <cstdlib>

namespace nntrainer {
namespace {

constexpr size_t huge_page = size_t{2} << 20;

/// Starts each block.
struct Header {
  size_t mapped_bytes; ///< 0 for a block of the heap
};

/// Large blocks bypass malloc, which would keep up to 64 MiB of freed ones resident beside the next
/// run's memory. Both ways leave fresh pages untouched, which aligned_alloc with memset would not.
void *zeroed_block(size_t bytes) {
  if (bytes < huge_page)
    return std::calloc(bytes, 1);
  void *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? nullptr : new (block) Header{bytes};
}

} // namespace

AlignedBuffer::AlignedBuffer(size_t bytes) : bytes{bytes} {
  const size_t alignment = bytes < huge_page ? buffer_alignment : huge_page;
  size_t space = bytes + alignment;
  const size_t total = sizeof(Header) + space;
  block.reset(total < bytes ? nullptr : zeroed_block(total));
  if (!block)
    fail("out of memory: could not allocate {} bytes", bytes);
  void *first = static_cast<Header *>(block.get()) + 1;
  start = static_cast<std::byte *>(std::align(alignment, bytes, first, space));
  // Huge pages spare the TLB and spread evenly over a cache. The rest of one would be wasted.
  if (bytes >= huge_page)
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

void AlignedBuffer::Free::operator()(void *block) const {
  if (const size_t bytes = static_cast<const Header *>(block)->mapped_bytes; bytes > 0)
    munmap(block, bytes);
  else
    std::free(block);
}

} // namespace nntrainer
