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

/// Takes the next input if there is one: each token's position in its own text, where a sample
/// holds several texts.
inline Slot optional_positions(Declaration &d, size_t index, Slot tokens, size_t limit) {
  if (d.input_count() <= index)
    return {};
  const Slot slot = d.input();
  const Shape rows = d.shape(tokens), wanted{rows[0], 1, 1, rows[2]};
  if (d.shape(slot) != wanted)
    fail("the positions must be {}, one for each token, but {}", wanted.sample_text(),
         d.describe(slot));
  d.holds_indices(slot, limit);
  d.keep_for_backward(slot);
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
