#pragma once

#include "nntrainer/base/file.h"

#include <cstdint>
#include <memory>

namespace nntrainer {

/// Reads a file from start to end, unzipping it if it is gzipped.
class UnzippedFile {
public:
  explicit UnzippedFile(const std::string &path);
  ~UnzippedFile();

  /// The next bytes; fewer than `most` only at the end of the file.
  std::string read(size_t most = SIZE_MAX);

private:
  struct Stream;

  InputFile file;
  std::unique_ptr<Stream> stream;
};

} // namespace nntrainer
