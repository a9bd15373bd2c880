#include "nntrainer/formats/ini_settings.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <fcntl.h>
#include <iniparser/iniparser.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

namespace nntrainer::ini {
namespace {

// Together they stay within iniparser's line of 1,022 characters.
constexpr size_t longest_key = 100;
constexpr size_t longest_value = 900;

using Dictionary = std::unique_ptr<dictionary, decltype(&iniparser_freedict)>;

/// iniparser loads only by path, so the text goes through a file that exists in memory alone. A
/// chroot often has no /proc to name that by, and gets a temporary file.
Dictionary load(std::string_view text) {
  const bool is_in_memory = access("/proc/self/fd", X_OK) == 0;
  std::string path = P_tmpdir "/nntr-XXXXXX";
  const int fd = is_in_memory ? memfd_create("ini", MFD_CLOEXEC) : mkostemp(path.data(), O_CLOEXEC);
  if (is_in_memory)
    path = fmt::format("/proc/self/fd/{}", fd);
  const bool is_ready = fd >= 0 &&
                        std::cmp_equal(write(fd, text.data(), text.size()), text.size()) &&
                        access(path.c_str(), R_OK) == 0;
  Dictionary entries{is_ready ? iniparser_load(path.c_str()) : nullptr, iniparser_freedict};
  const int cause = errno;
  if (fd >= 0) {
    close(fd);
    if (!is_in_memory)
      unlink(path.c_str());
  }
  if (!entries)
    fail("cannot pass INI text to iniparser through {}: {}",
         is_in_memory ? "/proc/self/fd" : P_tmpdir, std::generic_category().message(cause));
  return entries;
}

/// The position of the quote that closes the one at the start of `text`.
size_t closing_quote(std::string_view text) {
  for (size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1)
    if (text[i] == text[0])
      return i;
  fail("the closing {} is missing", text[0]);
}

/// A backslash protects the next character; `\x0a` and its like stand for control characters.
std::string unescape(std::string_view text) {
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_escaped = text[i] == '\\';
    i += is_escaped;
    unsigned code = 0;
    const char *digits = text.data() + i + 1;
    if (is_escaped && text[i] == 'x' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code < ' ') {
      value += static_cast<char>(code);
      i += 2;
    } else {
      value += text[i];
    }
  }
  return value;
}

} // namespace

std::string_view trim_spaces(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (text = trim(text); text.starts_with(no_break_space);)
    text = trim(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space))
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  return text;
}

void SettingsReader::add_line(std::string_view text, size_t line) {
  for (text = add_statement(text, line); text.starts_with('|');)
    text = add_statement(trim_spaces(text.substr(1)), line);
  if (!is_blank_or_comment(text))
    fail("unexpected text after the closing quote: {:.60}", text);
}

std::string_view SettingsReader::add_statement(std::string_view text, size_t line) {
  const size_t equals = text.find_first_of("=|;#[");
  const std::string_view key = trim_spaces(text.substr(0, equals));
  if (equals == text.npos || text[equals] != '=' || key.empty() || key.size() > longest_key)
    fail("expected `key = value`, a [section] or a # comment, but found \"{:.60}\"", text);
  if (statements.size() == most_settings)
    fail("a section has at most {} settings", most_settings);

  text = trim_spaces(text.substr(equals + 1));
  const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
  const size_t end =
      is_quoted ? closing_quote(text) + 1 : std::min(text.find_first_of("|;#"), text.size());
  const std::string_view value = trim_spaces(text.substr(0, end));
  if (value.size() == (is_quoted ? 2 : 0))
    fail("{} has no value; give it one, or remove it", key);

  Statement statement{line};
  if (is_quoted && (value.size() > longest_value || value.find('\\') != value.npos))
    statement.withheld = unescape(value.substr(1, value.size() - 2));
  else if (value.size() > longest_value)
    statement.withheld = value;
  // The ";" keeps a final backslash from joining the next line.
  script += fmt::format("[{}]\n{} = {};\n", statements.size(), key,
                        statement.withheld ? "withheld" : value);
  statements.push_back(std::move(statement));
  return trim_spaces(text.substr(end));
}

std::vector<Setting> SettingsReader::take() {
  const Dictionary entries = load(std::exchange(script, {}));
  std::vector<Setting> settings;
  for (const Statement &statement : std::exchange(statements, {})) {
    const std::string section = std::to_string(settings.size());
    const char *entry = nullptr; // "<section>:<key>"
    iniparser_getseckeys(entries.get(), section.c_str(), &entry);
    // It goes on without the strings that it could not allocate.
    const char *value = entry ? iniparser_getstring(entries.get(), entry, nullptr) : nullptr;
    if (!value)
      throw std::bad_alloc{};
    // iniparser's lower case follows the locale, and a Turkish one leaves "I" as it is.
    settings.push_back({lower_case(entry + section.size() + 1), statement.withheld.value_or(value),
                        statement.line});
  }
  return settings;
}

std::string quoted_if_needed(std::string_view value) {
  if (trim_spaces(value) == value && value.find_first_of("|;#\"'\\") == value.npos &&
      std::ranges::none_of(value, is_control))
    return std::string{value};
  std::string quoted = "\"";
  for (const char c : value) {
    if (is_control(c))
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    else
      quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  }
  return quoted + '"';
}

} // namespace nntrainer::ini
