#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace nntrainer {

/// How an array file stores each of its numbers.
class NumberType {
public:
  /// `kind` is NumPy's letter: b (boolean), u (unsigned), i (signed) or f (floating point).
  static std::optional<NumberType> find(char kind, size_t bytes, bool big_endian);

  size_t bytes() const { return size; }
  bool is_unsigned_byte() const { return kind == 'u' && size == 1; }

  /// Converts `into.size()` numbers, which need not be aligned.
  void to_floats(const std::byte *stored, std::span<float> into) const { convert(stored, into); }

private:
  using Convert = void (*)(const std::byte *, std::span<float>);

  NumberType(char kind, size_t size, Convert convert) : kind{kind}, size{size}, convert{convert} {}

  char kind;
  size_t size;
  Convert convert;
};

/// The size of an array with these axes, or SIZE_MAX if that overflows.
size_t array_bytes(std::span<const size_t> axes, NumberType type);

} // namespace nntrainer
