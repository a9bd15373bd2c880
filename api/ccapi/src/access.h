#pragma once

#include "api/ccapi/src/properties.h"

#include <system_error>
#include <unistd.h>

namespace ccapi {

/// nntrainer's error codes tell a lack of permission from other bad paths.
[[noreturn]] inline void fail_to_open(const std::string &path, int cause) {
  if (cause == EACCES)
    throw std::system_error{cause, std::generic_category(), path};
  refuse("{}: {}", path, std::generic_category().message(cause));
}

inline void check_access(const std::string &path, int mode) {
  if (access(path.c_str(), mode) != 0)
    fail_to_open(path, errno);
}

} // namespace ccapi
