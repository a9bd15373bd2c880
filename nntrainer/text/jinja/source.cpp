#include "nntrainer/text/jinja/source.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/characters.h"

#include <algorithm>

namespace nntrainer::jinja {

Source::Source(std::string_view text) {
  if (text.size() > max_source_bytes)
    fail("the template has {} bytes, but the limit is {}", text.size(), max_source_bytes);
  if (constexpr std::string_view byte_order_mark = "\uFEFF"; text.starts_with(byte_order_mark))
    text.remove_prefix(byte_order_mark.size());
  while (!text.empty()) {
    const Character character = character_at(text, 0);
    if (character.code <= 0)
      fail_at(normalized.size(), "the template is not UTF-8 text");
    normalized += character.code == '\r' ? "\n" : character.bytes;
    text.remove_prefix(text.starts_with("\r\n") ? 2 : character.bytes.size());
  }
  if (normalized.ends_with('\n'))
    normalized.pop_back();
}

void Source::fail_at(size_t offset, std::string_view message) const {
  const std::string_view before = text().substr(0, offset);
  fail("line {}, column {}: {}", std::ranges::count(before, '\n') + 1,
       count_characters(before.substr(before.rfind('\n') + 1)) + 1, message);
}

} // namespace nntrainer::jinja
