#pragma once

#include "nntrainer/base/function_ref.h"

#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace nntrainer::tokenizer {

/// A regular expression as tokenizer.json has them: in Oniguruma's dialect, with Unicode 16.
class Pattern {
public:
  /// Throws if PCRE2 cannot be made to match the same.
  explicit Pattern(std::string_view source);
  /// Matches just `text`.
  static Pattern literal(std::string_view text);

  /// Visits the matches, which may be empty, and the stretches between them, in order. The text
  /// must be valid UTF-8.
  void partition(std::string_view text,
                 FunctionRef<void(std::string_view part, bool is_match)> visit) const;

  bool operator==(const Pattern &other) const { return translated == other.translated; }

private:
  std::string translated;
  std::shared_ptr<pcre2_real_code_8> code;
};

} // namespace nntrainer::tokenizer
