#pragma once

#include <string_view>

// Results go to stdout, where a failed write is an exception; everything else goes to stderr.
namespace command {

/// Keeps a closed stdout or stderr from being reopened as a model file, and printed into.
void hold_standard_streams();

void print(std::string_view text);
void print_line(std::string_view text);
void flush_results();

/// A line on stderr.
void note(std::string_view text);
void warn(std::string_view text);

/// The columns of the terminal on stderr, or 0 if no status line can be drawn there.
size_t terminal_width();
/// Draws a line that the next output of any kind replaces.
void show_status(std::string_view text);

} // namespace command
