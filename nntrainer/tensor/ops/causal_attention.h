#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

// The attention of a language model: causal, and with groups of query heads that share a head of
// keys and values. Keys are taken a tile at a time, so memory does not grow with tokens × tokens.
namespace nntrainer::ops {

/// The operands, or their gradients. The first three are [sequences, tokens, heads, head size] and
/// contiguous; key and value have the same heads, whose number divides that of the query's.
struct CausalInputs {
  Tensor query, key, value;
  /// [query heads], or none: a further score in each softmax, which has no value and no scale.
  Tensor sinks;
};

struct CausalOptions {
  float scale = 1;
  /// A query sees this many tokens, its own included; 0 for all.
  size_t window = 0;
};

/// The keys and values of one sequence, each FP16 and of `cache_shape`. Both start as zeros.
struct KeyValueCache {
  Tensor keys, values;
};

/// [heads, positions, padded head size], for keys of this shape.
Shape cache_shape(const Shape &key, size_t positions);

/// Of either forward pass. Scratch also serves fewer sequences or tokens.
Shape causal_attention_scratch(const Cpu &cpu, const Shape &query);
Shape causal_attention_backward_scratch(const Cpu &cpu, const Shape &query, const Shape &key);

/// y = softmax(scale * query * keyᵀ) * value, in the shape of the query. Backward needs `totals`,
/// two numbers for each token and query head; otherwise it may be empty.
void causal_attention(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                      const Tensor &y, const Tensor &totals, const Tensor &scratch);

/// Overwrites those of `d_in` that are not empty.
void causal_attention_backward(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                               const Tensor &y, const Tensor &totals, const Tensor &dy,
                               const CausalInputs &d_in, const Tensor &scratch);

/// Stores the keys and values of one sequence from `position` on, and attends to the cache up to
/// each token. Values beyond the range of FP16 are stored as its largest.
void cached_attention(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                      const KeyValueCache &cache, size_t position, const Tensor &y,
                      const Tensor &scratch);

} // namespace nntrainer::ops
