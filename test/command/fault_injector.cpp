// Preloaded into the command, it makes something go wrong at the moment that a variable gives:
//   KILL_AT=n       the process is killed before the nth step of its saving
//   DISK_FULL_AT=n  that step fails
//   NO_MEMORY_AT=n  the nth allocation since a file was first opened fails
// NAMED_FILES_ONLY=1 stands for a file system such as FAT, which has no files without a name.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

long setting(const char *name) {
  const char *text = std::getenv(name);
  return text ? std::strtol(text, nullptr, 10) : 0;
}

/// Tells the test that its moment came at all.
bool has_come(long now, long moment) {
  constexpr char notice[] = "[fault]";
  return now == moment && syscall(SYS_write, STDERR_FILENO, notice, sizeof notice - 1) != 0;
}

long steps = 0, writes_in_a_row = 0;

bool step_fails() {
  if (has_come(++steps, setting("KILL_AT")))
    std::raise(SIGKILL);
  if (!has_come(steps, setting("DISK_FULL_AT")))
    return false;
  errno = ENOSPC;
  return true;
}

std::atomic<long> allocations, failing_allocation;

} // namespace

extern "C" {

ssize_t write(int fd, const void *bytes, size_t count) {
  // The INI reader writes too, to a file in memory that is also open for reading.
  const bool is_output = fd > STDERR_FILENO && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;
  // After the second, one more write is no new case.
  if (is_output && ++writes_in_a_row <= 2 && step_fails())
    return -1;
  return syscall(SYS_write, fd, bytes, count);
}

int fsync(int) {
  writes_in_a_row = 0;
  return step_fails() ? -1 : 0;
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) noexcept {
  return step_fails()
             ? -1
             : static_cast<int>(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

int rename(const char *from, const char *to) noexcept {
  return step_fails() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int open(const char *path, int flags, ...) {
  failing_allocation = setting("NO_MEMORY_AT");
  const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  if (is_unnamed && setting("NAMED_FILES_ONLY")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_unnamed || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, path, flags, mode);
}

void *__libc_malloc(size_t);

void *malloc(size_t size) noexcept {
  if (failing_allocation == 0 || !has_come(++allocations, failing_allocation))
    return __libc_malloc(size);
  errno = ENOMEM;
  return nullptr;
}
}
