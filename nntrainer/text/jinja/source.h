#pragma once

#include <string>
#include <string_view>

namespace nntrainer::jinja {

/// A template's text as Jinja reads it: lines end in "\n", and the last line's end is dropped.
class Source {
public:
  explicit Source(std::string_view text);

  std::string_view text() const { return normalized; }

  /// Throws an Error that starts with the line and column of the byte at `offset`.
  [[noreturn]] void fail_at(size_t offset, std::string_view message) const;

private:
  std::string normalized;
};

} // namespace nntrainer::jinja
