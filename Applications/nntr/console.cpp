#include "console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>

namespace command {
namespace {

constexpr const char *erase_to_end = "\x1b[K";
bool status_is_shown = false;

void write_to_stderr(const std::string &text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_status() {
  if (std::exchange(status_is_shown, false))
    write_to_stderr(std::string{"\r"} + erase_to_end);
}

void check_stdout() {
  if (std::ferror(stdout))
    throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
}

} // namespace

void hold_standard_streams() {
  // `open` takes the lowest free number. Read-only, so that writing still fails.
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
}

void print(std::string_view text) {
  erase_status();
  std::fwrite(text.data(), 1, text.size(), stdout);
  check_stdout();
}

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void flush_results() {
  std::fflush(stdout);
  check_stdout();
}

void note(std::string_view text) {
  erase_status();
  write_to_stderr(std::string{text} + '\n');
}

void warn(std::string_view text) { note("nntr: warning: " + std::string{text}); }

size_t terminal_width() {
  const char *kind = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind && kind == std::string_view{"dumb"}))
    return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void show_status(std::string_view text) {
  status_is_shown = true;
  write_to_stderr('\r' + std::string{text} + erase_to_end);
}

} // namespace command
