#pragma once

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/causal_attention.h"

#include <numbers>

// What the passes of causal attention share.
namespace nntrainer::ops::causal {

/// Scores count in powers of two, which makes their exponentials cheaper.
constexpr float log2_e = std::numbers::log2e_v<float>;
/// A multiple of the height of the products' register tiles.
constexpr size_t tile_keys = 96;

constexpr size_t padded_width(size_t head_size) { return round_up(head_size, cache_row_multiple); }

void check_shapes(const CausalInputs &in, const Tensor &y);

/// The first position that a query at `position` sees.
constexpr size_t first_seen(size_t position, size_t window) {
  return window == 0 || position < window ? 0 : position + 1 - window;
}

/// The state of a softmax that has seen only the sink of this head, if there is one.
void start_softmax(const Tensor &sinks, size_t head, float &largest, float &sum);

/// What turns weights into probabilities. A query with nothing to see gets zeros.
constexpr float share_of(float sum) { return sum == 0 ? 0 : 1 / sum; }

/// Hands out consecutive pieces of scratch.
class Pieces {
public:
  explicit Pieces(float *memory) : next{memory} {}
  float *take(size_t floats) { return (next += floats) - floats; }

private:
  float *next;
};

/// Up to `query_columns` queries that share a head of keys, taken token by token and within a token
/// head by head. Its matrices have a column for each query, so keys and values are the left
/// operands of its products, and need no packing.
class QueryBlock {
public:
  /// Of each head of keys in each sequence.
  static size_t count(const CausalInputs &in);
  /// The floats that a block takes.
  static size_t room(size_t head_size);

  /// The sequence starts at `position`. With `in_bf16`, `multiply` and `add_transposed` round their
  /// operands in place, so each can serve only once; the queries are rounded here.
  QueryBlock(const Kernels &kernels, const CausalInputs &in, const CausalOptions &options,
             size_t position, size_t sequence, size_t key_head, size_t index, Pieces &memory,
             bool in_bf16 = false);

  /// Of a query: its head, and its number among the heads of all tokens.
  size_t head_of(size_t query) const { return key_head * group + (first + query) % group; }
  size_t row_of(size_t query) const {
    return (sequence * in.query.size(1) + token_of(query)) * in.query.size(2) + head_of(query);
  }

  /// Copies the block's part of a tensor in the shape of the query, times `factor`, into rows of
  /// `width` and into columns.
  void gather(const Tensor &from, float factor, float *as_rows, float *as_columns) const;
  /// The reverse, from columns.
  void scatter(const float *from, const Tensor &to) const;

  /// Calls `visit(first key, tile)` with the scores of each tile of the keys that any query sees.
  /// `keys` and `values` then hold the tile's rows, from the cache if there is one.
  void for_each_tile(const KeyValueCache *cache, FunctionRef<void(size_t, ScoreTile)> visit) const;

  /// result = rows * right, for `count` rows of `width` and columns of the head size.
  void multiply(float *rows, size_t count, const float *right, float *result) const;
  /// result += factor * rowsᵀ * right, for `count` rows of `width` and columns of that height.
  void add_transposed(float *rows, size_t count, float *right, float factor, float *result) const;

private:
  size_t token_of(size_t query) const { return (first + query) / group; }
  void hide_unseen(size_t first_key, size_t count) const;

  const Kernels &kernels;
  const CausalInputs &in;
  bool in_bf16;
  size_t window, position, sequence, key_head, group, first;

public:
  const size_t head_size, width;
  /// `columns` is the queries rounded up to whole vectors.
  const size_t queries, columns;
  /// The queries times the scale of the scores, in rows of `width`; `scatter` overwrites them.
  float *const query_rows;
  float *const keys, *const values;

private:
  float *transposed_queries, *scores;
};

} // namespace nntrainer::ops::causal
