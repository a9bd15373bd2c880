#include "nntrainer/formats/ini_syntax.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini_settings.h"

#include <algorithm>
#include <unordered_map>

namespace nntrainer::ini {
namespace {

void check_is_text(std::string_view text, const std::string &file) {
  const bool has_wide_mark = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
  const bool has_wide_start = text.size() >= 4 && ((text[0] && !text[1] && text[2] && !text[3]) ||
                                                   (!text[0] && text[1] && !text[2] && text[3]));
  if (has_wide_mark || has_wide_start)
    fail("{}: the file is in UTF-16; save it as UTF-8", file);
  const auto odd = std::ranges::find_if(
      text, [](char c) { return is_control(c) && c != '\t' && c != '\n' && c != '\r'; });
  if (odd != text.end())
    fail("{}: expected INI text, but the file is binary: line {} has the byte {:#04x}", file,
         1 + std::count(text.begin(), odd, '\n'), static_cast<int>(*odd));
}

class Parser {
public:
  Parser(std::string_view text, const std::string &file, const Warn &warn)
      : rest{text}, file{file}, warn{warn} {}

  std::vector<Section> parse(size_t most_sections) {
    while (!rest.empty()) {
      const size_t line = lines_read + 1;
      const std::string joined = next_joined_line();
      const std::string_view text = trim_spaces(joined);
      if (is_blank_or_comment(text))
        continue;
      if (text.starts_with('[')) {
        if (sections.size() == most_sections)
          break;
        close_section();
        open_section(text, line);
      } else if (sections.empty()) {
        fail("{}:{}: expected a section such as [Model] or a # comment, but found \"{:.60}\"", file,
             line, text);
      } else {
        at_place(fmt::format("{}:{}: [{}]", file, line, sections.back().name),
                 [&] { settings.add_line(text, line); });
      }
    }
    close_section();
    return std::move(sections);
  }

private:
  /// Without its end, be that LF, CRLF or CR, and without spaces before that.
  std::string_view next_line() {
    std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : !rest.empty());
    ++lines_read;
    // Not only on the first line: files that were joined have one each.
    if (constexpr std::string_view bom = "\xef\xbb\xbf"; line.starts_with(bom))
      line.remove_prefix(bom.size());
    return line.substr(0, line.find_last_not_of(" \t") + 1);
  }

  std::string next_joined_line() {
    std::string joined;
    std::string_view line = next_line();
    while (line.ends_with('\\')) {
      joined += line.substr(0, line.size() - 1);
      const size_t mark = line.find_first_of("#;\"'");
      const bool in_comment = mark != line.npos && is_blank_or_comment(line.substr(mark));
      line = next_line();
      if (in_comment && !is_blank_or_comment(trim_spaces(line)))
        warn(fmt::format("{}:{}: this line is ignored, as the comment above it ends in a backslash",
                         file, lines_read));
    }
    return joined += line;
  }

  void open_section(std::string_view text, size_t line) {
    const size_t end = text.find(']');
    if (end == text.npos || !is_blank_or_comment(trim_spaces(text.substr(end + 1))))
      fail("{}:{}: expected [name] alone on its line, but found \"{:.60}\"", file, line, text);
    if (end - 1 > longest_name)
      fail("{}:{}: a section's name has at most {} characters", file, line, longest_name);
    Section section{
        .name = lower_case(trim_spaces(text.substr(1, end - 1))), .file = file, .line = line};
    if (const auto [first, is_new] = header_lines.emplace(without_spaces(section.name), line);
        !is_new)
      fail("{} this section is already on line {}; each needs its own name, and letter case does "
           "not count",
           section.place(), first->second);
    sections.push_back(std::move(section));
  }

  void close_section() {
    if (sections.empty())
      return;
    Section &section = sections.back();
    for (Setting &setting : settings.take()) {
      const auto earlier = std::ranges::find(section.settings, setting.key, &Setting::key);
      if (earlier == section.settings.end()) {
        section.settings.push_back(std::move(setting));
        continue;
      }
      std::swap(*earlier, setting);
      warn(fmt::format("{} {} is given twice: {} counts, not {} from line {}",
                       section.place(setting.key), setting.key, earlier->value, setting.value,
                       setting.line));
    }
  }

  std::string_view rest;
  const std::string &file;
  const Warn &warn;
  size_t lines_read = 0;
  SettingsReader settings;
  std::vector<Section> sections;
  std::unordered_map<std::string, size_t> header_lines;
};

} // namespace

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::vector<Section> parse_sections(std::string_view text, const std::string &file,
                                    size_t most_sections, const Warn &warn) {
  check_is_text(text, file);
  return Parser{text, file, warn}.parse(most_sections);
}

std::string print_section(const Section &section) {
  std::string text = fmt::format("[{}]\n", section.name);
  for (const Setting &setting : section.settings) {
    if (setting.value.empty())
      fail("{} {} has no value", section.place(setting.key), setting.key);
    text += fmt::format("{} = {}\n", setting.key, quoted_if_needed(setting.value));
  }
  return text;
}

} // namespace nntrainer::ini
