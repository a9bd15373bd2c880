#pragma once

#include "nntrainer/base/section.h"

#include <optional>

namespace nntrainer::ini {

/// Turns `key = value` lines into settings, with iniparser. Its release 4.1 prints its complaints,
/// stops at long lines, knows no escapes and merges repeated keys, so it is only ever shown
/// statements that it reads rightly, each in a section of its own.
class SettingsReader {
public:
  /// For one section: iniparser's time grows with the square of the count.
  static constexpr size_t most_settings = 100;

  /// Takes a line of one statement, or of several joined by "|".
  void add_line(std::string_view text, size_t line);

  /// The settings of the lines since the last call, in order and with any repeats.
  std::vector<Setting> take();

private:
  struct Statement {
    size_t line;
    /// A value that is beyond iniparser, which gets a stand-in.
    std::optional<std::string> withheld;
  };

  /// Returns what follows the first statement: nothing, a comment, or "|" and more.
  std::string_view add_statement(std::string_view text, size_t line);

  std::string script;
  std::vector<Statement> statements;
};

/// `value` as it must stand after the "=" to be read back unchanged.
std::string quoted_if_needed(std::string_view value);

/// Also removes the no-break spaces that come with text copied from a web page.
std::string_view trim_spaces(std::string_view text);

inline bool is_blank_or_comment(std::string_view trimmed) {
  return trimmed.empty() || trimmed[0] == '#' || trimmed[0] == ';';
}

inline bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

} // namespace nntrainer::ini
