#include "nntrainer/base/error.h"
#include "nntrainer/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <utility>

// A draft has no name until it is whole, so a kill leaves nothing. On file systems without such
// files, and just before the rename, it is `<name>.<pid>-<serial>.partial`. Its writer holds a lock
// on it, which tells it from those that the next writer removes.
namespace nntrainer {
namespace {

constexpr std::string_view draft_suffix = ".partial";

[[noreturn]] void fail_to_write(const std::string &path, int cause = errno) {
  fail("{}: cannot write: {}", path, std::generic_category().message(cause));
}

std::string name_of(const std::string &path) { return path.substr(path.rfind('/') + 1); }

/// With a final slash.
std::string folder_of(const std::string &path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

/// Short enough for the numbers and the suffix to fit into a name.
std::string draft_prefix(const std::string &path) {
  constexpr size_t longest = 200;
  return name_of(path).substr(0, longest) + '.';
}

/// Processes in two containers may have one id, so it may be taken.
std::string next_draft_name(const std::string &path) {
  static std::atomic<unsigned> serial;
  return folder_of(path) +
         fmt::format("{}{}-{}{}", draft_prefix(path), getpid(), serial++, draft_suffix);
}

bool is_draft(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(draft_suffix))
    return false;
  const auto numbers = name.substr(0, name.size() - draft_suffix.size()).substr(prefix.size());
  return numbers.find('-') != std::string::npos &&
         numbers.find_first_not_of("0123456789-") == std::string::npos;
}

/// libstdc++'s directory_iterator would end the process if an allocation failed.
void remove_abandoned_drafts(const std::string &path) {
  const std::string folder = folder_of(path), prefix = draft_prefix(path);
  const std::unique_ptr<DIR, int (*)(DIR *)> entries{opendir(folder.c_str()), closedir};
  while (const dirent *entry = entries ? readdir(entries.get()) : nullptr) {
    if (!is_draft(entry->d_name, prefix))
      continue;
    const std::string draft = folder + entry->d_name;
    // NFS locks only what is open for writing.
    const int fd = open(draft.c_str(), O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
      continue;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
      unlink(draft.c_str());
    close(fd);
  }
}

/// Those of the file that is there, so that a private one stays so.
mode_t permissions_for(const std::string &path) {
  struct stat old {};
  if (stat(path.c_str(), &old) != 0) {
    if (errno != ENOENT || name_of(path).empty())
      fail_to_write(path);
    return 0666;
  }
  // The rename would replace a device such as /dev/null, not write to it.
  if (!S_ISREG(old.st_mode))
    fail("{}: cannot write: it exists and is not a regular file", path);
  return old.st_mode & 0777;
}

constexpr const char *descriptors = "/proc/self/fd";

/// Returns its descriptor. `name` stays empty if it needs none.
int open_draft(const std::string &path, std::string &name) {
  const mode_t permissions = permissions_for(path);
  remove_abandoned_drafts(path);

  // Only through /proc can it be given a name.
  if (access(descriptors, X_OK) == 0)
    if (const int fd = open(folder_of(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions);
        fd >= 0) {
      flock(fd, LOCK_EX);
      return fd;
    }

  while (true) {
    name = next_draft_name(path);
    const int fd = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (fd < 0 && errno == EEXIST)
      continue;
    if (fd < 0)
      fail_to_write(path);
    flock(fd, LOCK_EX);
    // Until it was locked, another writer could take it for abandoned.
    if (access(name.c_str(), F_OK) == 0)
      return fd;
    close(fd);
  }
}

std::string name_draft(int fd, const std::string &path) {
  const std::string source = fmt::format("{}/{}", descriptors, fd);
  while (true) {
    std::string name = next_draft_name(path);
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0)
      return name;
    if (errno != EEXIST)
      fail_to_write(path);
  }
}

void discard_draft(int fd, const std::string &name) {
  if (!name.empty())
    unlink(name.c_str());
  close(fd);
}

} // namespace

AtomicFile::AtomicFile(std::string target)
    : path{std::move(target)}, fd{open_draft(path, temporary)} {}

AtomicFile::~AtomicFile() {
  if (fd >= 0)
    discard_draft(fd, temporary);
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR)
      continue;
    if (count < 0)
      fail_to_write(path);
    written += static_cast<size_t>(count);
    bytes = bytes.subspan(static_cast<size_t>(count));
  }
}

void AtomicFile::commit() {
  const std::string folder = folder_of(path);
  if (fsync(fd) != 0)
    fail_to_write(path);
  if (temporary.empty())
    temporary = name_draft(fd, path);
  if (rename(temporary.c_str(), path.c_str()) != 0)
    fail_to_write(path);

  // These make the link and the rename survive a power cut, where a folder can be synced.
  fsync(fd);
  close(std::exchange(fd, -1));
  if (const int folder_fd = open(folder.c_str(), O_RDONLY | O_CLOEXEC); folder_fd >= 0) {
    fsync(folder_fd);
    close(folder_fd);
  }
}

// Reserving the space also meets quotas, which the file system's count of free blocks does not.
void check_room_for(const std::string &path, size_t bytes) {
  std::string name;
  const int fd = open_draft(path, name);
  const int cause = fallocate(fd, 0, 0, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
  discard_draft(fd, name);
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
    fail("{}: cannot write its {} bytes or more: {}", path, bytes,
         std::generic_category().message(cause));
}

} // namespace nntrainer
