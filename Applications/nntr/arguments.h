#pragma once

#include "commands.h"

#include <stdexcept>

namespace command {

/// A command line that makes no sense, as opposed to a file that makes none.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Empty if the line asked for help or the version, which has then been printed.
std::optional<Request> parse_arguments(int argc, const char *const *argv);

} // namespace command
