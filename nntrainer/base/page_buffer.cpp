#include "nntrainer/base/page_buffer.h"

#include "nntrainer/base/error.h"

#include <sys/mman.h>

namespace nntrainer {

PageBuffer::PageBuffer(size_t bytes, Pages pages) {
  if (bytes == 0)
    return;
  const bool is_huge = pages == Pages::Huge;
  size_t space = bytes + (is_huge ? huge_page_bytes : 0);
  // Memory for huge pages is all going to be used, so the system should refuse it if it must.
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (is_huge ? 0 : MAP_NORESERVE);
  void *first =
      space < bytes ? MAP_FAILED : mmap(nullptr, space, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (first == MAP_FAILED)
    fail("out of memory: could not allocate {} bytes", bytes);
  mapping = {first, Unmap{space}};

  if (is_huge) {
    std::align(huge_page_bytes, bytes, first, space);
    // The end would waste the rest of a huge page.
    madvise(first, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  } else {
    madvise(first, bytes, MADV_NOHUGEPAGE);
  }
  start = static_cast<std::byte *>(first);
}

void PageBuffer::Unmap::operator()(void *first) const { munmap(first, bytes); }

} // namespace nntrainer
