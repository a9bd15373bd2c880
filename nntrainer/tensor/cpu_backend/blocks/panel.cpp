#include "nntrainer/tensor/cpu_backend/blocks/panel.h"

#include <cstring>
#include <type_traits>

namespace nntrainer {
namespace {

/// Transposes four rows of four words.
void transpose_words(const std::byte *from, size_t from_step, std::byte *to, size_t to_step) {
  using Words = uint32_t __attribute__((vector_size(16)));
  const auto load = [&](size_t row) {
    Words words;
    std::memcpy(&words, from + row * from_step, sizeof words);
    return words;
  };
  const auto store = [&](size_t row, Words words) {
    std::memcpy(to + row * to_step, &words, sizeof words);
  };
  const auto low = [](Words a, Words b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
  const auto high = [](Words a, Words b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
  const Words a = load(0), b = load(1), c = load(2), d = load(3);
  store(0, low(low(a, c), low(b, d)));
  store(1, high(low(a, c), low(b, d)));
  store(2, low(high(a, c), high(b, d)));
  store(3, high(high(a, c), high(b, d)));
}

/// Calls `copy(place in the rows, offset in the panel, size)` for each piece, with a size that is
/// known at compile time, or `copy_square(place, offset)` for four words of four rows at once.
template <class Copy, class CopySquare>
void for_each_piece(std::span<const BlockField> fields, BlockRows plain, Copy copy,
                    CopySquare copy_square) {
  size_t offset = 0;
  const auto pieces = [&](size_t count, auto size) {
    // Row by row, since rows may lie a multiple of the cache's stride apart.
    for (size_t r = 0; r < plain.rows; ++r)
      for (size_t at = offset; at < offset + count * size; at += size)
        copy(plain.data + r * plain.row_bytes + at, at * panel_rows + r * size, size);
    offset += count * size;
  };
  const auto words = [&](size_t count) {
    for (; count >= 4 && plain.rows % 4 == 0; count -= 4, offset += 16)
      for (size_t r = 0; r < plain.rows; r += 4)
        copy_square(plain.data + r * plain.row_bytes + offset, offset * panel_rows + r * 4);
    if (count > 0)
      pieces(count, std::integral_constant<size_t, 4>{});
  };
  while (offset < plain.row_bytes)
    for (const BlockField field : fields)
      if (field.size == 4)
        words(field.count);
      else if (field.size == 2)
        pieces(field.count, std::integral_constant<size_t, 2>{});
      else if (field.size == 1)
        pieces(field.count, std::integral_constant<size_t, 1>{});
}

} // namespace

void pack_panel(std::span<const BlockField> fields, const BlockRows &from, std::byte *panel) {
  for_each_piece(
      fields, from,
      [=](const std::byte *plain, size_t offset, auto size) {
        std::memcpy(panel + offset, plain, size);
      },
      [=](const std::byte *plain, size_t offset) {
        transpose_words(plain, from.row_bytes, panel + offset, 4 * panel_rows);
      });
}

void unpack_panel(std::span<const BlockField> fields, const std::byte *panel, const BlockRows &to,
                  size_t first_row) {
  for_each_piece(
      fields, to,
      [=](std::byte *plain, size_t offset, auto size) {
        std::memcpy(plain, panel + offset + first_row * size, size);
      },
      [=](std::byte *plain, size_t offset) {
        transpose_words(panel + offset + first_row * 4, 4 * panel_rows, plain, to.row_bytes);
      });
}

} // namespace nntrainer
