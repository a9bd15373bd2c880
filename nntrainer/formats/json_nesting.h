#pragma once

#include "nntrainer/base/error.h"

namespace nntrainer {

constexpr size_t deepest_json_nesting = 64;

/// Of the first list or object in the text. Ask before parsing, in which each bracket would cost
/// some eighty bytes. Other faults are left to the parser.
inline bool is_nested_too_deeply(std::string_view text) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"')
      in_string = !in_string;
    else if (in_string)
      at += c == '\\';
    else if ((c == '[' || c == '{') && ++depth > deepest_json_nesting)
      return true;
    else if ((c == ']' || c == '}') && depth-- <= 1)
      break;
  }
  return false;
}

inline void check_json_nesting(std::string_view text) {
  if (is_nested_too_deeply(text))
    fail("the JSON is nested more than {} deep", deepest_json_nesting);
}

} // namespace nntrainer
