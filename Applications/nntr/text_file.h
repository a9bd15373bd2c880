#pragma once

#include <string>

namespace command {

/// The bytes of a file or a pipe. A model takes any, so what is not UTF-8 gets only a warning.
std::string read_file(const std::string &path);

/// Warns unless the text, which starts on `first_line` of `name`, is UTF-8 without a NUL.
void check_encoding(std::string_view text, const std::string &name, size_t first_line = 1);

} // namespace command
