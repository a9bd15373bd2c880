#include "nntrainer/data/csv_number.h"

#include "nntrainer/base/real_text.h"
#include "nntrainer/base/text.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

/// Finding a table's layout tries each cell in many spellings, which long texts are spared.
constexpr size_t longest_number = 1024;

std::optional<double> parse_plain(std::string_view text) {
  double value = NAN; // stays so if the number is out of range
  const char *end = text.data() + text.size();
  if (text.empty() || read_number(text.data(), end, value).ptr != end)
    return std::nullopt;
  return value;
}

/// Typographers' minus signs, spaces and apostrophes as their ASCII twins.
std::string in_ascii(std::string_view cell) {
  constexpr std::pair<std::string_view, char> twins[] = {
      {"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2019", '\''}};
  std::string text;
  while (!cell.empty()) {
    const auto *twin =
        std::ranges::find_if(twins, [&](const auto &pair) { return cell.starts_with(pair.first); });
    const bool has_twin = twin != std::end(twins);
    text += has_twin ? twin->second : cell[0];
    cell.remove_prefix(has_twin ? twin->first.size() : 1);
  }
  return text;
}

bool is_in_thousands(std::string_view digits, char separator) {
  const auto groups = split(digits, separator);
  return !groups[0].empty() && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; });
}

bool has_digits(std::string_view text) { return text.find_first_of("0123456789") != text.npos; }

} // namespace

std::optional<double> parse_number(std::string_view cell, char mark) {
  if (cell.size() > longest_number)
    return std::nullopt;
  if (mark == '.' || cell.find_first_of(".,") == std::string_view::npos)
    if (const auto value = parse_plain(cell))
      return value;

  std::string text = in_ascii(cell);
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.erase(0, 1);
  const size_t sign = text.starts_with('-') ? 1 : 0;
  const size_t end = std::min(text.find_first_of(std::string{mark, 'e', 'E'}), text.size());
  std::string whole = text.substr(sign, end - sign), fraction = text.substr(end);
  if (const size_t at = whole.find_first_of(".,' "); at != std::string::npos) {
    const char separator = whole[at];
    if (!is_in_thousands(whole, separator))
      return std::nullopt;
    std::erase(whole, separator);
  }
  if (whole.find('.') != std::string::npos)
    return std::nullopt;
  if (fraction.starts_with(mark))
    fraction[0] = '.';
  return parse_plain(text.substr(0, sign) + whole + fraction);
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

std::optional<double> parse_value(std::string_view cell, char mark) {
  if (const auto number = parse_number(cell, mark); number || cell.size() > longest_number)
    return number;
  const std::string text = lower_case(in_ascii(cell));
  if (text == "true" || text == "false")
    return text == "true" ? 1 : 0;
  for (const std::string_view unit : {"%", "$", "€", "£", "¥"}) {
    const size_t at = text.find(unit);
    if (at == std::string::npos)
      continue;
    const std::string_view before = trim(std::string_view{text}.substr(0, at)),
                           after = trim(std::string_view{text}.substr(at + unit.size()));
    if (has_digits(before) == has_digits(after))
      return std::nullopt;
    const auto number = parse_number(std::string{before}.append(after), mark);
    return number && unit == "%" ? std::optional{*number / 100} : number;
  }
  return std::nullopt;
}

} // namespace nntrainer
