#include "nntrainer/base/aligned_buffer.h"

#include "nntrainer/base/error.h"

#include <cstdlib>

namespace nntrainer {

// Large buffers bypass malloc, which would keep up to 64 MiB of freed ones resident beside the next
// run's memory. Both ways leave fresh pages untouched, which aligned_alloc with memset would not.
AlignedBuffer::AlignedBuffer(size_t bytes) : bytes{bytes} {
  if (bytes >= PageBuffer::huge_page_bytes) {
    pages = {bytes, PageBuffer::Pages::Huge};
    start = pages.data();
    return;
  }
  size_t space = bytes + buffer_alignment;
  heap_block.reset(std::calloc(space, 1));
  void *first = heap_block.get();
  if (!first)
    fail("out of memory: could not allocate {} bytes", bytes);
  start = static_cast<std::byte *>(std::align(buffer_alignment, bytes, first, space));
}

void AlignedBuffer::Free::operator()(void *block) const { std::free(block); }

} // namespace nntrainer
