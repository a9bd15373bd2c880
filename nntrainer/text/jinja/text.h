#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nntrainer::jinja {

/// Who wrote a piece of text. The caller numbers its own sources from 0.
using Origin = int32_t;
constexpr Origin from_template = -1;
constexpr Origin from_elsewhere = -2;

/// A string whose bytes remember their origin, however it is cut and joined.
class Text {
public:
  /// Never empty, and of another origin than the one before it.
  struct Span {
    size_t begin, end;
    Origin origin;
  };

  Text() = default;
  explicit Text(std::string_view text, Origin origin = from_template) { append(text, origin); }

  std::string_view view() const { return bytes; }
  size_t size() const { return bytes.size(); }
  std::span<const Span> spans() const { return parts; }

  void append(std::string_view text, Origin origin = from_template);
  /// Appends another text's bytes from `begin` to `end`.
  void append(const Text &other, size_t begin = 0, size_t end = SIZE_MAX);
  Text slice(size_t begin, size_t end) const;

private:
  std::string bytes;
  std::vector<Span> parts;
};

} // namespace nntrainer::jinja
