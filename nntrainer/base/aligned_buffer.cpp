#include "nntrainer/base/aligned_buffer.h"

#include "nntrainer/base/error.h"

#include <cstdlib>

namespace nntrainer {

AlignedBuffer::AlignedBuffer(size_t bytes) : bytes{bytes} {
  // calloc leaves fresh pages untouched, which aligned_alloc with memset would not.
  size_t space = bytes + buffer_alignment;
  block.reset(space < bytes ? nullptr : std::calloc(space, 1));
  void *first = block.get();
  if (!first)
    fail("out of memory: could not allocate {} bytes", bytes);
  start = static_cast<std::byte *>(std::align(buffer_alignment, bytes, first, space));
}

void AlignedBuffer::Free::operator()(void *block) const { std::free(block); }

} // namespace nntrainer
