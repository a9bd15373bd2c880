#include "nntrainer/base/real_text.h"

#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

namespace nntrainer {
namespace {

template <class Real, class Convert>
std::from_chars_result read_with(Convert convert, const char *first, const char *last,
                                 Real &value) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  // The C library would also take hexadecimal numbers, a plus sign and leading spaces.
  const std::string_view given{first, last};
  const std::string text{given.substr(0, given.find_first_of("xX \t\n\v\f\r"))};
  char *end = nullptr;
  errno = 0;
  const Real number = convert(text.c_str(), &end, plain);
  if (end == text.c_str() || text.starts_with('+'))
    return {first, std::errc::invalid_argument};

  const char *rest = first + (end - text.c_str());
  if (errno == ERANGE && (number == 0 || std::isinf(number)))
    return {rest, std::errc::result_out_of_range};
  value = number;
  return {rest, std::errc{}};
}

} // namespace

std::from_chars_result read_real(const char *first, const char *last, float &value) {
  return read_with(strtof_l, first, last, value);
}

std::from_chars_result read_real(const char *first, const char *last, double &value) {
  return read_with(strtod_l, first, last, value);
}

} // namespace nntrainer
