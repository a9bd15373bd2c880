#pragma once

#include "nntrainer/text/jinja/value.h"

#include <array>

namespace nntrainer::jinja {

/// What a call passes to a macro, function, filter, test or method.
struct Arguments {
  /// The argument for each parameter, or null. Throws if an argument is left over.
  std::vector<const Value *> match(std::span<const std::string_view> parameters) const;

  /// The same as values, where a missing argument is undefined.
  template <size_t N> std::array<Value, N> bind(const std::string_view (&parameters)[N]) const {
    const std::vector<const Value *> matched = match(parameters);
    std::array<Value, N> values;
    for (size_t i = 0; i < N; ++i)
      values[i] = matched[i] ? *matched[i] : Undefined{parameters[i]};
    return values;
  }

  void expect_none() const { match({}); }

  /// Removes the first positional argument.
  Value take_first();

  std::vector<Value> positional;
  std::vector<std::pair<Value, Value>> named;
};

} // namespace nntrainer::jinja
