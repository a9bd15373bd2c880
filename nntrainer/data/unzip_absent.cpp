#include "nntrainer/base/absent.h"
#include "nntrainer/data/unzip.h"

#include <algorithm>

namespace nntrainer {

struct UnzippedFile::Stream {
  size_t offset = 0;
};

UnzippedFile::UnzippedFile(const std::string &path)
    : file{path}, stream{std::make_unique<Stream>()} {
  constexpr std::string_view gzip_magic = "\x1f\x8b";
  if (read(gzip_magic.size()) == gzip_magic)
    fail_without("gzip", path, "gzip", "unzip the file");
  stream->offset = 0;
}

UnzippedFile::~UnzippedFile() = default;

std::string UnzippedFile::read(size_t most) {
  std::string bytes(std::min(most, file.size() - stream->offset), '\0');
  file.read(stream->offset, std::as_writable_bytes(std::span{bytes}));
  stream->offset += bytes.size();
  return bytes;
}

} // namespace nntrainer
