#include "fault_signals.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <span>
#include <string_view>

// All that the handler calls must be safe within one, so it neither allocates nor uses streams.
namespace command {
namespace {

/// Empty at the end of the file.
std::string_view next_line(int file, std::span<char> room) {
  size_t size = 0;
  for (char letter = 0; read(file, &letter, 1) == 1 && letter != '\n';)
    if (size < room.size())
      room[size++] = letter;
  return {room.data(), size};
}

/// A line of the list is "<begin>-<end> <permissions and the like> <path>".
std::string_view file_mapped_at(uintptr_t address, std::span<char> room) {
  const int mappings = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  for (std::string_view line; !(line = next_line(mappings, room)).empty();) {
    uintptr_t begin = 0, end = 0;
    const char *line_end = line.data() + line.size();
    std::from_chars(std::from_chars(line.data(), line_end, begin, 16).ptr + 1, line_end, end, 16);
    if (const size_t path = line.find('/'); begin <= address && address < end && path < line.size())
      return line.substr(path);
  }
  return "a mapped file";
}

void on_bus_error(int number, siginfo_t *fault, void *) {
  if (fault->si_code != BUS_ADRERR) {
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  // Several threads may read the file, and one message is enough.
  static std::atomic<bool> is_reported;
  while (is_reported.exchange(true))
    pause();

  static std::array<char, 4096> room;
  for (const std::string_view part :
       {std::string_view{"nntr: "},
        file_mapped_at(reinterpret_cast<uintptr_t>(fault->si_addr), room),
        std::string_view{": the file has shrunk or cannot be read any more; to replace one that is "
                         "in use, rename another onto it\n"}})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(1);
}

} // namespace

void explain_fault_signals() {
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

} // namespace command
