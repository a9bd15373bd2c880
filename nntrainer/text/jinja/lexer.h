#pragma once

#include "nntrainer/text/jinja/source.h"

#include <vector>

namespace nntrainer::jinja {

struct Token {
  /// Data is the text between tags. Symbols include `{{`, `}}`, `{%` and `%}`.
  enum class Kind { Data, Name, Symbol, String, Integer, Float, End };

  Kind kind;
  std::string text; ///< of a string, without quotes and escapes
  size_t offset;
};

/// Drops comments, and the white space that `-`, trim_blocks and lstrip_blocks take.
std::vector<Token> tokenize(const Source &source);

} // namespace nntrainer::jinja
