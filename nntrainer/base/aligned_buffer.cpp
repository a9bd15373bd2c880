#include "nntrainer/base/aligned_buffer.h"

#include "nntrainer/base/error.h"

#include <sys/mman.h>

#include <cstdlib>

namespace nntrainer {

AlignedBuffer::AlignedBuffer(size_t bytes) : bytes{bytes} {
  constexpr size_t huge_page = size_t{2} << 20;
  const size_t alignment = bytes < huge_page ? buffer_alignment : huge_page;
  // calloc leaves fresh pages untouched, which aligned_alloc with memset would not.
  size_t space = bytes + alignment;
  block.reset(space < bytes ? nullptr : std::calloc(space, 1));
  void *first = block.get();
  if (!first)
    fail("out of memory: could not allocate {} bytes", bytes);
  start = static_cast<std::byte *>(std::align(alignment, bytes, first, space));
  // Huge pages spare the TLB and spread evenly over a cache. The rest of one would be wasted.
  if (bytes >= huge_page)
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

void AlignedBuffer::Free::operator()(void *block) const { std::free(block); }

} // namespace nntrainer
