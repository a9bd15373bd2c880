#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

// Attention works on a block of queries at a time and stores nothing for backward, which computes
// the probabilities and the dropout masks again.
namespace nntrainer::ops {

/// The operands, or their gradients. Each is [batch, heads, rows, columns] with stride 1 along
/// the columns, so heads that are column blocks of one matrix need no copy.
struct AttentionInputs {
  Tensor query; ///< [.., queries, key width]
  Tensor key;   ///< [.., keys, key width]
  Tensor value; ///< [.., keys, value width]
  /// [.., queries, keys], added to the scores; or none. It may have one head, or one row, for all.
  Tensor mask;
};

/// The results, or their gradients.
struct AttentionOutputs {
  Tensor context; ///< [.., queries, value width]
  /// The probabilities, [.., queries, keys], or none. With one head it is the mean over heads.
  Tensor weights;
};

struct AttentionOptions {
  float scale = 1;
  /// Query i sees the keys up to i.
  bool causal = false;
  float dropout_rate = 0;
  Random random{0};
  bool weights_after_dropout = false;
};

/// The scratch that either pass needs.
Shape attention_scratch(const Cpu &cpu, size_t queries, size_t keys);

/// context = dropout(softmax(scale * query * keyᵀ + mask)) * value. A query whose keys are all
/// masked with minus infinity gets zeros, and passes no gradient.
void attention(Cpu &cpu, const AttentionInputs &in, const AttentionOptions &options,
               const AttentionOutputs &out, const Tensor &scratch);

/// Overwrites those of `d_in` that are not empty. If the gradients of key and value are the same
/// view, it gets their sum.
void attention_backward(Cpu &cpu, const AttentionInputs &in, const AttentionOptions &options,
                        const AttentionOutputs &d_out, const AttentionInputs &d_in,
                        const Tensor &scratch);

} // namespace nntrainer::ops
