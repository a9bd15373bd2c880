#include "text_file.h"

#include "console.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <locale>
#include <system_error>

namespace command {

std::string read_file(const std::string &path) {
  try {
    std::ifstream file{path, std::ios::binary};
    file.exceptions(std::ios::failbit);
    std::string bytes{std::istreambuf_iterator{file}, {}};
    check_encoding(bytes, path);
    return bytes;
  } catch (const std::ios::failure &) {
    throw std::system_error{errno, std::generic_category(), path + ": cannot read it"};
  }
}

void check_encoding(std::string_view text, std::string_view name, size_t first_line) {
  const auto &utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  for (size_t number = first_line; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const auto *first = reinterpret_cast<const char8_t *>(line.data());
    std::mbstate_t state{};
    const size_t valid = utf8.length(state, first, first + line.size(), line.size());
    if (std::min(valid, line.find('\0')) < line.size())
      return warn(
          fmt::format("{}:{}: this is not UTF-8 text; save it in that encoding", name, number));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string as_plain_text(std::string_view text) {
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.remove_prefix(mark.size());
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i)
    if (text.substr(i, 2) != "\r\n")
      plain += text[i];
  if (plain.find('\n') == std::string::npos)
    std::ranges::replace(plain, '\r', '\n');
  return plain;
}

} // namespace command
