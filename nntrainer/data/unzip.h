#pragma once

#include "nntrainer/base/file.h"

#include <cstdint>
#include <memory>

struct gzFile_s;

namespace nntrainer {

/// Reads a file from start to end, unzipping it if it is gzipped.
class UnzippedFile {
public:
  explicit UnzippedFile(const std::string &path);

  /// The next bytes; fewer than `most` only at the end of the file.
  std::string read(size_t most = SIZE_MAX);

private:
  InputFile file;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> stream;
};

} // namespace nntrainer
