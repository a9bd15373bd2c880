#include "nntrainer/text/jinja/characters.h"

#include "nntrainer/text/jinja/budget.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstring>

namespace nntrainer::jinja {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

bool has_case(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

} // namespace

Character character_at(std::string_view text, size_t offset) {
  const auto start = text.begin() + offset;
  const std::string_view bytes{start, std::find_if_not(start + 1, text.end(), is_continuation)};
  constexpr size_t cost_of_decoding = 4;
  spend_on_bytes(cost_of_decoding * bytes.size());
  utf8proc_int32_t code = -1;
  const auto *data = reinterpret_cast<const utf8proc_uint8_t *>(bytes.data());
  return {bytes, utf8proc_iterate(data, bytes.size(), &code) == std::ssize(bytes) ? code : -1};
}

size_t count_characters(std::string_view text) {
  spend_on_bytes(text.size());
  return text.empty() ? 0 : text.size() - std::ranges::count_if(text.substr(1), is_continuation);
}

std::vector<size_t> character_offsets(std::string_view text) {
  spend_on_bytes(sizeof(size_t) * text.size());
  std::vector<size_t> offsets;
  offsets.reserve(text.size() + 1);
  for (size_t i = 0; i <= text.size(); ++i)
    if (i == 0 || i == text.size() || !is_continuation(text[i]))
      offsets.push_back(i);
  return offsets;
}

std::string to_utf8(int32_t code) {
  utf8proc_uint8_t bytes[4];
  return {bytes, bytes + utf8proc_encode_char(code, bytes)};
}

bool is_space(const Character &character) {
  const utf8proc_property_t &property = *utf8proc_get_property(character.code);
  return property.category == UTF8PROC_CATEGORY_ZS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_B ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

bool is_printable(const Character &character) {
  const char group = *utf8proc_category_string(character.code);
  return character.code == ' ' || (group != 'C' && group != 'Z');
}

std::string_view strip_front(std::string_view text, CharacterTest is_padding) {
  while (!text.empty()) {
    const Character first = character_at(text, 0);
    if (!is_padding(first))
      break;
    text.remove_prefix(first.bytes.size());
  }
  return text;
}

std::string_view strip_back(std::string_view text, CharacterTest is_padding) {
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && is_continuation(text[last]))
      --last;
    if (!is_padding(character_at(text, last)))
      break;
    text = text.substr(0, last);
  }
  return text;
}

size_t find(std::string_view text, std::string_view part, size_t from) {
  if (part.size() > text.size() - from)
    return text.npos;
  const auto *match = static_cast<const char *>(
      memmem(text.data() + from, text.size() - from, part.data(), part.size()));
  const size_t offset = match ? match - text.data() : text.npos;
  spend_on_bytes(std::min(offset, text.size()) - from + part.size());
  return offset;
}

Text map_characters(const Text &text, FunctionRef<std::string(const Character &)> replacement) {
  Text result;
  for (const Text::Span &span : text.spans()) {
    std::string mapped;
    for (size_t offset = span.begin; offset < span.end;) {
      const Character character = character_at(text.view().substr(0, span.end), offset);
      mapped += replacement(character);
      offset += character.bytes.size();
    }
    result.append(mapped, span.origin);
  }
  return result;
}

Text to_case(const Text &text, Case kind) {
  bool raises = kind != Case::Lower;
  return map_characters(text, [&](const Character &character) {
    const int32_t code =
        raises ? utf8proc_toupper(character.code) : utf8proc_tolower(character.code);
    raises = kind == Case::Upper || (kind == Case::Title && !has_case(character.code));
    return character.code < 0 ? std::string{character.bytes} : to_utf8(code);
  });
}

} // namespace nntrainer::jinja
