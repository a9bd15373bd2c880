#include "nntrainer/formats/number_type.h"

#include "nntrainer/tensor/cpu_backend/blocks/half.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace nntrainer {
namespace {

struct Half {
  uint16_t bits;

  explicit operator float() const { return from_half(bits); }
};

template <class Number, bool Swaps> void convert(const std::byte *stored, std::span<float> into) {
  for (float &value : into) {
    std::array<std::byte, sizeof(Number)> bytes;
    std::memcpy(bytes.data(), stored, bytes.size());
    if (Swaps)
      std::ranges::reverse(bytes);
    value = static_cast<float>(std::bit_cast<Number>(bytes));
    stored += bytes.size();
  }
}

struct Entry {
  char kind;
  size_t bytes;
  void (*native)(const std::byte *, std::span<float>);
  void (*swapped)(const std::byte *, std::span<float>);
};

template <class Number> constexpr Entry entry(char kind) {
  return {kind, sizeof(Number), convert<Number, false>, convert<Number, true>};
}

constexpr Entry entries[] = {entry<uint8_t>('b'),  entry<uint8_t>('u'),  entry<uint16_t>('u'),
                             entry<uint32_t>('u'), entry<uint64_t>('u'), entry<int8_t>('i'),
                             entry<int16_t>('i'),  entry<int32_t>('i'),  entry<int64_t>('i'),
                             entry<Half>('f'),     entry<float>('f'),    entry<double>('f')};

} // namespace

std::optional<NumberType> NumberType::find(char kind, size_t bytes, bool big_endian) {
  const bool swaps = big_endian != (std::endian::native == std::endian::big);
  for (const Entry &known : entries)
    if (known.kind == kind && known.bytes == bytes)
      return NumberType{kind, bytes, swaps ? known.swapped : known.native};
  return std::nullopt;
}

size_t array_bytes(std::span<const size_t> axes, NumberType type) {
  // An empty axis does not excuse the others, as a sample's size is their product.
  size_t bytes = type.bytes();
  for (size_t axis : axes)
    if (__builtin_mul_overflow(bytes, std::max<size_t>(axis, 1), &bytes))
      return SIZE_MAX;
  return std::ranges::count(axes, size_t{0}) > 0 ? 0 : bytes;
}

} // namespace nntrainer
