#pragma once

#include <charconv>

namespace nntrainer {

/// std::from_chars for decimal reals, by way of the C library and whatever the locale.
std::from_chars_result read_real(const char *first, const char *last, float &value);
std::from_chars_result read_real(const char *first, const char *last, double &value);

/// std::from_chars, which libc++ has only for integers before version 20.
template <class Number>
std::from_chars_result read_number(const char *first, const char *last, Number &value) {
  if constexpr (requires { std::from_chars(first, last, value); })
    return std::from_chars(first, last, value);
  else
    return read_real(first, last, value);
}

} // namespace nntrainer
