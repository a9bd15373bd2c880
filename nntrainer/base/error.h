#pragma once

#include <fmt/core.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nntrainer {

/// Bad input or a failed operation. The message says where, what, and what would work.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Receives warnings: the library itself never prints.
using Warn = std::function<void(const std::string &)>;

[[noreturn]] void throw_error(fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args &&...args) {
  throw_error(format, fmt::make_format_args(args...));
}

/// Runs `action`, and puts `place` in front of the message of any Error that it throws.
template <class Action> decltype(auto) at_place(std::string_view place, Action &&action) {
  try {
    return action();
  } catch (const Error &error) {
    fail("{} {}", place, error.what());
  }
}

} // namespace nntrainer
