#include "nntrainer/data/unzip.h"

#include "nntrainer/base/error.h"

#include <zlib.h>

namespace nntrainer {

struct UnzippedFile::Stream {
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> zipped{nullptr, gzclose};
};

UnzippedFile::UnzippedFile(const std::string &path)
    : file{path}, stream{std::make_unique<Stream>()} {
  stream->zipped.reset(gzopen(path.c_str(), "rbe"));
  if (!stream->zipped)
    fail("{}: cannot open: {}", path, std::generic_category().message(errno));
}

UnzippedFile::~UnzippedFile() = default;

std::string UnzippedFile::read(size_t most) {
  constexpr size_t chunk = size_t{1} << 20;
  constexpr size_t usual_ratio = 16;
  gzFile zipped = stream->zipped.get();
  std::string bytes;
  // `most` may come from a damaged header, so it alone must not decide what is allocated.
  bytes.reserve(std::min(most, gzdirect(zipped) ? file.size() + chunk : file.size() * usual_ratio));
  while (bytes.size() < most && !gzeof(zipped)) {
    const size_t filled = bytes.size();
    const size_t wanted = std::min(chunk, most - filled);
    bytes.resize(filled + wanted);
    const int count = gzread(zipped, &bytes[filled], static_cast<unsigned>(wanted));
    int status = Z_OK;
    const char *message = gzerror(zipped, &status); // zlib starts it with the path
    if (status == Z_MEM_ERROR)
      throw std::bad_alloc{};
    if (status != Z_OK)
      fail("{}; the file is damaged or cut short", message);
    bytes.resize(filled + static_cast<size_t>(count));
  }
  return bytes;
}

} // namespace nntrainer
