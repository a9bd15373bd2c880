#include "nntrainer/base/page_buffer.h"

#include "nntrainer/base/error.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <utility>

namespace nntrainer {

PageBuffer::PageBuffer(size_t bytes, Pages pages) {
  if (bytes == 0)
    return;
  // Memory for huge pages is all going to be used, so the system should refuse it if it must.
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (pages == Pages::Small ? MAP_NORESERVE : 0);
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED)
    fail("out of memory: could not allocate {} bytes", bytes);
  madvise(start, bytes, pages == Pages::Huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  mapping = {static_cast<std::byte *>(start), bytes};
}

PageBuffer::PageBuffer(PageBuffer &&other) noexcept : mapping{std::exchange(other.mapping, {})} {}

PageBuffer::~PageBuffer() {
  if (!mapping.empty())
    munmap(mapping.data(), mapping.size());
}

size_t resident_bytes() {
  size_t mapped_pages = 0, resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

} // namespace nntrainer
