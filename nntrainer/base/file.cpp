#include "nntrainer/base/file.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace nntrainer {
namespace {

[[noreturn]] void fail_with_errno(const std::string &path, std::string_view action) {
  fail("{}: cannot {}: {}", path, action, std::generic_category().message(errno));
}

} // namespace

std::string extension_of(const std::string &path) {
  return lower_case(std::filesystem::path{path}.extension().string());
}

InputFile::InputFile(std::string path) : name{std::move(path)} {
  struct stat status {};
  if (stat(name.c_str(), &status) != 0)
    fail_with_errno(name, "open");
  if (!S_ISREG(status.st_mode))
    fail("{}: expected a file, but this is a {}", name,
         S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
  fd = open(name.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    fail_with_errno(name, "open");
  // The name may have passed to a newer file since stat.
  fstat(fd, &status);
  bytes = static_cast<size_t>(status.st_size);
}

InputFile::InputFile(InputFile &&other) noexcept
    : name{std::move(other.name)}, fd{std::exchange(other.fd, -1)}, bytes{other.bytes} {}

InputFile::~InputFile() {
  if (fd >= 0)
    close(fd);
}

void InputFile::read(size_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(fd, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR)
      continue;
    if (count < 0)
      fail_with_errno(name, "read");
    if (count == 0)
      fail("{}: the file ends too early: byte {} is missing", name, offset);
    offset += static_cast<size_t>(count);
    into = into.subspan(static_cast<size_t>(count));
  }
}

std::string InputFile::read_start(size_t most) const {
  std::string text(std::min(bytes, most), '\0');
  read(0, std::as_writable_bytes(std::span{text}));
  return text;
}

std::string as_plain_text(std::string text) {
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.erase(0, mark.size());
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i)
    if (text[i] != '\r' || text[i + 1] != '\n')
      text[kept++] = text[i];
  text.resize(kept);
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string read_text(const std::string &path) { return as_plain_text(InputFile{path}.read_all()); }

void release_pages(std::span<const std::byte> bytes, std::span<const std::byte> mapping) {
  constexpr size_t reach = size_t{2} << 20; // a fault may map a whole huge page of the cache
  const size_t offset = bytes.data() - mapping.data();
  const size_t first = (offset - std::min(offset, reach)) / reach * reach;
  const size_t end = std::min(offset + bytes.size() + reach, mapping.size());
  madvise(const_cast<std::byte *>(mapping.data()) + first, end - first, MADV_DONTNEED);
}

MappedFile::MappedFile(const std::string &path) {
  const InputFile file{path};
  if (file.size() == 0)
    return;
  void *start = mmap(nullptr, file.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     file.descriptor(), 0);
  if (start == MAP_FAILED)
    fail_with_errno(path, "map");
  mapping = {static_cast<std::byte *>(start), file.size()};
}

MappedFile::MappedFile(MappedFile &&other) noexcept : mapping{std::exchange(other.mapping, {})} {}

MappedFile::~MappedFile() {
  if (!mapping.empty())
    munmap(mapping.data(), mapping.size());
}

} // namespace nntrainer
