#include "output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace command {
namespace {

namespace fs = std::filesystem;

/// Writes the text beside `path`, and gives it that name if `keeps`.
void write(const std::string &path, std::string_view text, std::string_view what, bool keeps) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    throw std::runtime_error{
        fmt::format("{}: cannot write the {}, as this is not a regular file", path, what)};

  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  std::FILE *file = std::fopen(temporary.c_str(), "we");
  const bool is_written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                          std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                          (!keeps || std::rename(temporary.c_str(), path.c_str()) == 0);
  const int cause = errno;
  if (file)
    std::fclose(file);
  std::remove(temporary.c_str());
  if (!is_written)
    throw std::system_error{cause, std::generic_category(),
                            fmt::format("{}: cannot write the {}", path, what)};
}

} // namespace

void check_writable(const std::string &path, std::string_view what) {
  write(path, "\n", what, false);
}

void replace_file(const std::string &path, std::string_view text, std::string_view what) {
  write(path, text, what, true);
}

} // namespace command
