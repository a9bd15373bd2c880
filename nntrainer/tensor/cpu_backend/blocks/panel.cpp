#include "nntrainer/tensor/cpu_backend/blocks/panel.h"

#include <cstring>
#include <type_traits>

namespace nntrainer {
namespace {

/// Calls `copy(place in the rows, offset in the panel, size)` for each piece, with a size that is
/// known at compile time.
template <class Copy>
void for_each_piece(std::span<const BlockField> fields, BlockRows plain, Copy copy) {
  size_t offset = 0;
  const auto pieces = [&](size_t count, auto size) {
    // Row by row, since rows may lie a multiple of the cache's stride apart.
    for (size_t r = 0; r < plain.rows; ++r)
      for (size_t at = offset; at < offset + count * size; at += size)
        copy(plain.data + r * plain.row_bytes + at, at * panel_rows + r * size, size);
    offset += count * size;
  };
  while (offset < plain.row_bytes)
    for (const BlockField field : fields)
      if (field.size == 4)
        pieces(field.count, std::integral_constant<size_t, 4>{});
      else if (field.size == 2)
        pieces(field.count, std::integral_constant<size_t, 2>{});
      else if (field.size == 1)
        pieces(field.count, std::integral_constant<size_t, 1>{});
}

} // namespace

void pack_panel(std::span<const BlockField> fields, const BlockRows &from, std::byte *panel) {
  for_each_piece(fields, from, [=](const std::byte *plain, size_t offset, auto size) {
    std::memcpy(panel + offset, plain, size);
  });
}

void unpack_panel(std::span<const BlockField> fields, const std::byte *panel, const BlockRows &to,
                  size_t first_row) {
  for_each_piece(fields, to, [=](std::byte *plain, size_t offset, auto size) {
    std::memcpy(plain, panel + offset + first_row * size, size);
  });
}

} // namespace nntrainer
