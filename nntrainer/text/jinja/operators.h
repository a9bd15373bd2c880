#pragma once

#include "nntrainer/text/jinja/value.h"

namespace nntrainer::jinja {

/// For `+ - * / // % ** ~`.
Value calculate(std::string_view symbol, const Value &a, const Value &b);

/// For `== != < <= > >=`, `in` and `not in`.
bool compare(std::string_view symbol, const Value &a, const Value &b);
bool less(const Value &a, const Value &b);

} // namespace nntrainer::jinja
