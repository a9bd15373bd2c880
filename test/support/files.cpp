#include "test/support/files.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/file.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace nntrainer::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() : root{fs::temp_directory_path() / "nntr-test-XXXXXX"} {
  if (!mkdtemp(root.data()))
    fail("cannot make the folder {}", root);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

std::string TempFolder::path(std::string_view name) const { return fs::path{root} / name; }

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  std::ofstream{file, std::ios::binary} << content;
  return file;
}

std::string TempFolder::write_floats(std::string_view name, std::span<const float> values) const {
  return write(name, {reinterpret_cast<const char *>(values.data()), values.size_bytes()});
}

std::string read_file(const std::string &path) { return InputFile{path}.read_all(); }

std::string source_path(std::string_view name) { return fs::path{NNTR_SOURCE_DIR} / name; }

std::string shared_path(std::string_view name) {
  const char *folder = std::getenv("NNTR_SHARED_DIR");
  const fs::path path = fs::path{folder ? folder : source_path("../shared")} / name;
  return fs::exists(path) ? path.string() : "";
}

} // namespace nntrainer::test
