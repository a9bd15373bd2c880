#pragma once

#include <string>

namespace nntrainer {

/// Keeps other runs, in this process or another, from taking the same output while it lives. It
/// makes no file, and ends with its process. Where the folder cannot be locked it does nothing.
class OutputClaim {
public:
  /// Throws if the path is claimed.
  explicit OutputClaim(const std::string &path);
  OutputClaim(const OutputClaim &) = delete;
  ~OutputClaim();

private:
  int folder = -1;
};

} // namespace nntrainer
