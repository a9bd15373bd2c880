#pragma once

#include <string>
#include <string_view>

// The files that the command writes by itself. `what` names the kind, for messages.
namespace command {

/// Fails now for a file that could not be written after the run.
void check_writable(const std::string &path, std::string_view what);

/// The file is replaced whole, or not at all.
void replace_file(const std::string &path, std::string_view text, std::string_view what);

} // namespace command
