#pragma once

#include <string>
#include <string_view>

namespace nntrainer::tokenizer {

/// Rewrites an Oniguruma pattern for PCRE2. Throws at syntax that is not known to mean the same.
std::string to_pcre2(std::string_view source);

/// Hexadecimal ranges, such as "41-5A 5F", as the inside of a character class.
std::string class_of_ranges(std::string_view ranges);

} // namespace nntrainer::tokenizer
