#include "nntrainer/text/tokenizer/pattern_dialect.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <algorithm>
#include <cctype>

namespace nntrainer::tokenizer {
namespace {

struct Additions {
  std::string_view category, ranges;
};

/// The characters of Unicode 15 and 16, which PCRE2 10.42 takes for unassigned.
constexpr Additions newer_characters[] = {
    {"Lu", "1C89 A7CB-A7CC A7DA A7DC 10D50-10D65"},
    {"Ll", "1C8A A7CD A7DB 10D70-10D85 1DF25-1DF2A"},
    {"Lm", "10D4E 10D6F 16D40-16D42 16D6B-16D6C 1E030-1E06D 1E4EB"},
    {"Lo", "105C0-105F3 10D4A-10D4D 10D4F 10EC2-10EC4 1123F-11240 11380-11389 1138B 1138E "
           "11390-113B5 113B7 113D1 113D3 11BC0-11BE0 11F02 11F04-11F10 11F12-11F33 1342F "
           "13441-13446 13460-143FA 16100-1611D 16D43-16D6A 18CFF 1B132 1B155 1E4D0-1E4EA "
           "1E5D0-1E5ED 1E5F0 2B739 2EBF0-2EE5D 31350-323AF"},
    {"Mn", "897 ECE 10D69-10D6D 10EFC-10EFF 11241 113BB-113C0 113CE 113D0 113D2 113E1-113E2 "
           "11F00-11F01 11F36-11F3A 11F40 11F42 11F5A 13440 13447-13455 1611E-16129 1612D-1612F "
           "1E08F 1E4EC-1E4EF 1E5EE-1E5EF"},
    {"Mc", "CF3 113B8-113BA 113C2 113C5 113C7-113CA 113CC-113CD 113CF 11F03 11F34-11F35 "
           "11F3E-11F3F 11F41 1612A-1612C"},
    {"Nd", "10D40-10D49 116D0-116E3 11BF0-11BF9 11F50-11F59 16130-16139 16D70-16D79 1CCF0-1CCF9 "
           "1E4F0-1E4F9 1E5F1-1E5FA"},
    {"No", "1D2C0-1D2D3"},
    {"Pd", "10D6E"},
    {"Po",
     "1B4E-1B4F 1B7F 113D4-113D5 113D7-113D8 11B00-11B09 11BE1 11F43-11F4F 16D6D-16D6F 1E5FF"},
    {"Sm", "10D8E-10D8F"},
    {"So", "2427-2429 2FFC-2FFF 31E4-31E5 31EF 1CC00-1CCEF 1CD00-1CEB3 1F6DC 1F774-1F776 "
           "1F77B-1F77F 1F7D9 1F8B2-1F8BB 1F8C0-1F8C1 1FA75-1FA77 1FA87-1FA89 1FA8F 1FAAD-1FAAF "
           "1FABB-1FABF 1FAC6 1FACE-1FACF 1FADA-1FADC 1FADF 1FAE8-1FAE9 1FAF7-1FAF8 1FBCB-1FBEF"},
};

bool is_one_of(char c, std::string_view choices) { return choices.find(c) != choices.npos; }

class Translator {
public:
  explicit Translator(std::string_view source) : rest{source} {}

  std::string translate() {
    while (!rest.empty()) {
      if (skip("\\"))
        escape();
      else if (skip("\r"))
        result += "\\r";
      else if (skip("\n"))
        result += "\\n";
      else if (in_class)
        within_class();
      else
        outside_class();
    }
    return result;
  }

private:
  bool skip(std::string_view start) {
    if (!rest.starts_with(start))
      return false;
    rest.remove_prefix(start.size());
    return true;
  }

  std::string_view take(size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  [[noreturn]] static void refuse(std::string_view syntax) {
    fail("\"{}\" is not supported", syntax);
  }

  void within_class() {
    if (rest.starts_with('[') || rest.starts_with("&&"))
      fail("nested classes and their intersections are not supported");
    in_class = !rest.starts_with(']');
    result += take(1);
  }

  void outside_class() {
    if (rest.starts_with("(?") || rest.starts_with("(*")) {
      const auto is_next = [&](std::string_view start) { return rest.starts_with(start); };
      if (std::ranges::none_of(std::initializer_list<std::string_view>{"(?:", "(?i:", "(?=", "(?!",
                                                                       "(?<=", "(?<!", "(?>"},
                               is_next))
        refuse(take(4));
    }
    if (rest.starts_with('{'))
      return interval();
    in_class = rest.starts_with('[');
    result += take(rest.starts_with("[^]") ? 3 : rest.starts_with("[]") ? 2 : 1);
  }

  /// In Oniguruma {,n} is an interval, {n}? is optional, and {n,m}+ is not possessive.
  void interval() {
    const size_t end = rest.find_first_not_of("0123456789,", 1);
    if (end != rest.npos && rest[end] == '}') {
      const bool is_exact = rest.find(',') > end;
      const std::string_view after = rest.substr(end + 1, 1);
      if (rest.starts_with("{,") || after == "+" || (after == "?" && is_exact))
        refuse(take(end + 2));
    }
    result += take(1);
  }

  void escape() {
    const std::string_view letter = take(1);
    const uint8_t c = letter.empty() ? 0 : letter[0];
    if (c == 's' || c == 'S') // PCRE2's \s also has U+180E
      result += c == 's' ? "\\p{White_Space}" : "\\P{White_Space}";
    else if (c == 'd' || c == 'D')
      category("Nd", c == 'D');
    else if ((c == 'p' || c == 'P') && skip("{")) {
      category(take(rest.find('}')), c == 'P');
      skip("}");
    } else if (c == 'u')
      result += fmt::format("\\x{{{}}}", take(4));
    else if (c == 'x' && skip("{"))
      result += "\\x{" + std::string{take(rest.find('}'))};
    else if (!std::isalnum(c) || is_one_of(c, "tnrfAzZ") ||
             (c == 'x' && !rest.empty() && is_one_of(rest[0], "01234567")))
      result += fmt::format("\\{}", letter);
    else
      refuse(fmt::format("\\{}", letter));
  }

  void category(std::string_view name, bool is_negated) {
    const bool is_known =
        name == "Cc" || ((name.size() == 1 || name.size() == 2) && is_one_of(name[0], "LMNPSZ"));
    if (!is_known || (is_negated && in_class))
      refuse(fmt::format("\\{}{{{}}}", is_negated ? 'P' : 'p', name));
    std::string members = fmt::format("\\p{{{}}}", name);
    for (const auto &[category, ranges] : newer_characters)
      if (category.starts_with(name))
        members += class_of_ranges(ranges);
    result += in_class ? members : fmt::format("[{}{}]", is_negated ? "^" : "", members);
  }

  std::string_view rest;
  std::string result;
  bool in_class = false;
};

} // namespace

std::string to_pcre2(std::string_view source) { return Translator{source}.translate(); }

std::string class_of_ranges(std::string_view ranges) {
  std::string members;
  for (const std::string_view range : split(ranges, ' ')) {
    const auto ends = split(range, '-');
    members += fmt::format("\\x{{{}}}-\\x{{{}}}", ends.front(), ends.back());
  }
  return members;
}

} // namespace nntrainer::tokenizer
