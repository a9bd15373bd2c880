#pragma once

#include "nntrainer/tensor/cpu_backend/quantized.h"

#include <span>

namespace nntrainer {

/// Up to `panel_rows` adjacent rows of plain blocks.
struct BlockRows {
  std::byte *data;
  size_t rows, row_bytes;
};

/// Writes the rows' places in the panel, and leaves those of missing rows as they are.
void pack_panel(std::span<const BlockField> fields, const BlockRows &from, std::byte *panel);
void unpack_panel(std::span<const BlockField> fields, const std::byte *panel, const BlockRows &to,
                  size_t first_row = 0);

} // namespace nntrainer
