#include "nntrainer/text/tokenizer/unicode.h"

#include "nntrainer/text/tokenizer/pattern.h"
#include "nntrainer/text/tokenizer/pattern_dialect.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <vector>

namespace nntrainer::tokenizer {
namespace {

void append(std::string &text, int code) {
  std::array<uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

template <class Visit> void for_each_code(std::string_view text, const Visit &visit) {
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    visit(code);
    text.remove_prefix(size);
  }
}

/// Hugging Face normalises by Unicode 9, and so leaves these later characters alone. U+11A7 is
/// here because utf8proc 2.8 swallows it after a Hangul syllable.
const Pattern &never_normalized() {
  static const Pattern pattern{
      "[" +
      class_of_ranges(
          "7FD 898-89F 8CA-8D3 9FE C3C D3B-D3C EBA 11A7 1715 1ABF-1ACE 1DF6-1DFA 32FF A7F2-A7F4 "
          "A82C AB69 10781-107BA 10D24-10D27 10EAB-10EAC 10EFD-10EFF 10F46-10F50 10F82-10F85 11070 "
          "1133B 1145E 11839-1183A 11930-11943 119E0 11A34 11A47 11A99 11D42-11D45 11D97 "
          "11F41-11F42 16FF0-16FF1 1E030-1E08F 1E130-1E136 1E2AE 1E2EC-1E2EF 1E4EC-1E4EF 1F16C "
          "1FBF0-1FBF9") +
      "]"};
  return pattern;
}

/// utf8proc_map would do, but it sorts a run of combining marks in quadratic time.
void append_normalized(std::string &result, std::string_view text, NormalForm form) {
  const bool composes = form == NormalForm::NFC || form == NormalForm::NFKC;
  const bool is_compatible = form == NormalForm::NFKC || form == NormalForm::NFKD;
  const auto options = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | (composes ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
      (is_compatible ? UTF8PROC_COMPAT : 0));

  std::vector<int32_t> codes;
  for_each_code(text, [&](int code) {
    std::array<int32_t, 32> parts; // the longest decomposition has 18
    const auto count = utf8proc_decompose_char(code, parts.data(), parts.size(), options, nullptr);
    codes.insert(codes.end(), parts.begin(), parts.begin() + count);
  });

  const auto order_of = [](int code) { return utf8proc_get_property(code)->combining_class; };
  for (auto mark = codes.begin(); mark != codes.end();) {
    mark = std::find_if(mark, codes.end(), order_of);
    const auto end = std::find_if_not(mark, codes.end(), order_of);
    std::ranges::stable_sort(mark, end, {}, order_of);
    mark = end;
  }

  codes.resize(utf8proc_normalize_utf32(codes.data(), codes.size(), options));
  for (const int code : codes)
    append(result, code);
}

int to_lower(int code) {
  struct Capitals {
    int first, last, first_lower;
  };
  // Those of Unicode 16 and 17, which utf8proc 2.8 does not know.
  constexpr Capitals newer[] = {{0x1C89, 0x1C89, 0x1C8A},    {0xA7CB, 0xA7CB, 0x264},
                                {0xA7CC, 0xA7CC, 0xA7CD},    {0xA7CE, 0xA7CE, 0xA7CF},
                                {0xA7D2, 0xA7D2, 0xA7D3},    {0xA7D4, 0xA7D4, 0xA7D5},
                                {0xA7DA, 0xA7DA, 0xA7DB},    {0xA7DC, 0xA7DC, 0x19B},
                                {0x10D50, 0x10D65, 0x10D70}, {0x16EA0, 0x16EB8, 0x16EBB}};
  for (const auto &[first, last, first_lower] : newer)
    if (code >= first && code <= last)
      return first_lower + code - first;
  return utf8proc_tolower(code);
}

constexpr int alphabet_end = 0x144;

/// Visible Latin-1 characters stand for themselves, and the other bytes follow from U+0100 on.
constexpr auto code_of_byte = [] {
  std::array<int, 256> codes{};
  int next = 0x100;
  for (int byte = 0; byte < 256; ++byte) {
    const bool is_visible = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    codes[byte] = is_visible ? byte : next++;
  }
  return codes;
}();

constexpr auto byte_of_code = [] {
  std::array<int, alphabet_end> bytes{};
  bytes.fill(-1);
  for (int byte = 0; byte < 256; ++byte)
    bytes[code_of_byte[byte]] = byte;
  return bytes;
}();

} // namespace

Character first_character(std::string_view text) {
  const auto *bytes = reinterpret_cast<const uint8_t *>(text.data());
  if (bytes[0] < 0x80)
    return {bytes[0], 1};
  int32_t code = 0;
  const auto size = utf8proc_iterate(bytes, text.size(), &code);
  return size > 0 ? Character{code, static_cast<size_t>(size)} : Character{-1, 1};
}

Character last_character(std::string_view text) {
  for (size_t size = 1; size <= std::min<size_t>(4, text.size()); ++size)
    if (const Character last = first_character(text.substr(text.size() - size));
        last.code >= 0 && last.size == size)
      return last;
  return {-1, 1};
}

size_t valid_size(std::string_view text) {
  size_t valid = 0;
  while (valid < text.size()) {
    const auto [code, size] = first_character(text.substr(valid));
    if (code < 0)
      break;
    valid += size;
  }
  return valid;
}

std::string to_utf8(int code) {
  std::string text;
  append(text, code);
  return text;
}

bool is_space(int code) {
  const auto category = utf8proc_category(code);
  return (code >= '\t' && code <= '\r') || code == 0x85 || category == UTF8PROC_CATEGORY_ZS ||
         category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

std::string normalized(std::string_view text, NormalForm form) {
  if (std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; }))
    return std::string{text};
  std::string result;
  never_normalized().partition(text, [&](std::string_view part, bool is_match) {
    if (is_match)
      result += part;
    else
      append_normalized(result, part, form);
  });
  return result;
}

std::string lowered(std::string_view text) {
  constexpr int dotted_capital_i = 0x130, dot_above = 0x307;
  std::string result;
  for_each_code(text, [&](int code) {
    append(result, to_lower(code));
    if (code == dotted_capital_i)
      append(result, dot_above);
  });
  return result;
}

std::string to_byte_alphabet(std::string_view bytes) {
  std::string text;
  for (const uint8_t byte : bytes) {
    if (const int code = code_of_byte[byte]; code < 0x80)
      text += static_cast<char>(code);
    else
      append(text, code);
  }
  return text;
}

std::optional<std::string> from_byte_alphabet(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (code < 0 || code >= alphabet_end || byte_of_code[code] < 0)
      return std::nullopt;
    bytes += static_cast<char>(byte_of_code[code]);
    text.remove_prefix(size);
  }
  return bytes;
}

} // namespace nntrainer::tokenizer
