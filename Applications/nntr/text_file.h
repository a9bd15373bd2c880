#pragma once

#include <string>
#include <string_view>

// Texts for a language model. The engine reads its own by the same rules, but an application sees
// only the API, and must take pipes too.
namespace command {

/// The bytes of a file or a pipe. A model takes any, so what is not UTF-8 gets only a warning.
std::string read_file(const std::string &path);

/// Warns unless the text, which starts on `first_line` of `name`, is UTF-8 without a NUL.
void check_encoding(std::string_view text, std::string_view name, size_t first_line = 1);

/// Without a byte order mark, and with plain line ends for those of Windows and old Macs.
std::string as_plain_text(std::string_view text);

} // namespace command
