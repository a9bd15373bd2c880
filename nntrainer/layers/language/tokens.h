#pragma once

#include "nntrainer/layers/layer.h"

namespace nntrainer {

/// Takes the next input, which has a row for each token.
inline Slot token_input(Declaration &d) {
  const Slot slot = d.input();
  if (d.shape(slot)[1] != 1)
    fail("takes a row for each token, 1:tokens:width, but {}", d.describe(slot));
  return slot;
}

/// Rows of tokens as [sequences, tokens, heads, head size]. An empty tensor stays empty.
inline Tensor as_heads(const Step &s, const Tensor &rows, size_t head_size) {
  if (!rows)
    return {};
  const auto sequences = s.sequences(rows);
  return rows.reshaped({sequences.count, sequences.length, rows.size(3) / head_size, head_size});
}

} // namespace nntrainer
