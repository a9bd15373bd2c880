#include "nntrainer/data/unzip.h"

#include "nntrainer/base/error.h"

#include <zlib.h>

namespace nntrainer {

UnzippedFile::UnzippedFile(const std::string &path)
    : file{path}, stream{gzopen(path.c_str(), "rbe"), gzclose} {
  if (!stream)
    fail("{}: cannot open: {}", path, std::generic_category().message(errno));
}

std::string UnzippedFile::read(size_t most) {
  constexpr size_t chunk = size_t{1} << 20;
  constexpr size_t usual_ratio = 16;
  std::string bytes;
  // `most` may come from a damaged header, so it alone must not decide what is allocated.
  bytes.reserve(
      std::min(most, gzdirect(stream.get()) ? file.size() + chunk : file.size() * usual_ratio));
  while (bytes.size() < most && !gzeof(stream.get())) {
    const size_t filled = bytes.size();
    const size_t wanted = std::min(chunk, most - filled);
    bytes.resize(filled + wanted);
    const int count = gzread(stream.get(), &bytes[filled], static_cast<unsigned>(wanted));
    int status = Z_OK;
    const char *message = gzerror(stream.get(), &status); // zlib starts it with the path
    if (status != Z_OK)
      fail("{}; the file is damaged or cut short", message);
    bytes.resize(filled + static_cast<size_t>(count));
  }
  return bytes;
}

} // namespace nntrainer
