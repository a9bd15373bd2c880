#include "output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace command {
namespace {

namespace fs = std::filesystem;

/// The name is fixed, so that each run takes over what a killed one left. Living ones take turns.
std::FILE *open_draft(const std::string &path) {
  while (true) {
    const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
      return nullptr;
    struct stat opened {
    }, named{};
    // The run that held the lock has renamed or removed the file.
    if (flock(fd, LOCK_EX) == 0 && fstat(fd, &opened) == 0 &&
        (stat(path.c_str(), &named) != 0 || named.st_ino != opened.st_ino))
      close(fd);
    else
      return fdopen(fd, "w");
  }
}

/// Writes the text beside `path`, and gives it that name if `keeps`.
void write(const std::string &path, std::string_view text, std::string_view what, bool keeps) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
    throw std::runtime_error{
        fmt::format("{}: cannot write the {}, as this is not a regular file", path, what)};

  const std::string draft = path + ".partial";
  std::FILE *file = open_draft(draft);
  const bool is_written = file && ftruncate(fileno(file), 0) == 0 &&
                          std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                          std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                          (!keeps || std::rename(draft.c_str(), path.c_str()) == 0);
  const int cause = errno;
  if (file) {
    if (!is_written || !keeps)
      std::remove(draft.c_str());
    std::fclose(file);
  }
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
