#include "stop_signal.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace command {
namespace {

/// timeout(1) signals its child and then the whole process group: that is one request, not two.
constexpr int64_t echo_ms = 100;

std::atomic<int> caught{0};
std::atomic<int64_t> first_ms{0};

void on_signal(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t now_ms = int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;

  int64_t earlier_ms = 0;
  if (first_ms.compare_exchange_strong(earlier_ms, now_ms)) {
    caught = number;
  } else if (now_ms - earlier_ms > echo_ms) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

} // namespace

void catch_stop_signals() {
  caught = 0;
  first_ms = 0;
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (int number : {SIGINT, SIGTERM})
    sigaction(number, &action, nullptr);
}

void release_stop_signals() {
  for (int number : {SIGINT, SIGTERM})
    std::signal(number, SIG_DFL);
}

int stop_signal() { return caught; }

int stop_status() { return stop_signal() ? 128 + stop_signal() : 0; }

} // namespace command
