#pragma once

#include <span>
#include <string>
#include <string_view>

namespace nntrainer::test {

/// A fresh folder that is removed with all that it holds.
class TempFolder {
public:
  TempFolder();
  TempFolder(const TempFolder &) = delete;
  ~TempFolder();

  std::string path(std::string_view name = "") const;
  /// Makes the file and the folders above it, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string write_floats(std::string_view name, std::span<const float> values) const;

private:
  std::string root;
};

std::string read_file(const std::string &path);

/// A path within the project.
std::string source_path(std::string_view name);

/// A path within the outside test data, `../shared` or $NNTR_SHARED_DIR; "" if it is absent.
std::string shared_path(std::string_view name);

} // namespace nntrainer::test
