#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/layers/slot.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/tensor.h"

#include <optional>

namespace nntrainer {

namespace ops {
struct ColumnNorm;
class WeightMatrix;
} // namespace ops

/// How the rows of a tensor of b:1:T:w make up sequences of tokens.
struct Sequences {
  size_t count, length;
  size_t position; ///< of each one's first token
};

/// What a layer sees of one pass over one batch.
struct Step {
  /// The slot's tensor. Outside its declared lifetime it has a shape but no memory.
  const Tensor &operator[](Slot slot) const { return tensors[slot.index]; }

  /// In backward: for an output, the incoming gradient, to be read only. For an input or a weight,
  /// the gradient to overwrite, or an empty tensor if nobody needs it. The engine does the summing
  /// where a tensor has several readers.
  const Tensor &grad(Slot slot) const { return gradients[slot.index]; }

  /// A weight that this step has in packed form, as [out, in]; otherwise null.
  const ops::WeightMatrix *packed(Slot slot) const {
    return matrices.empty() ? nullptr : matrices[slot.index];
  }

  /// Each sample is a sequence, except that a decoder's batch is a stretch of a single one.
  Sequences sequences(const Tensor &tokens) const {
    const size_t rows = tokens.elements() / tokens.shape().back();
    return position ? Sequences{1, rows, *position}
                    : Sequences{rows / tokens.size(2), tokens.size(2), 0};
  }

  /// This layer's stream for this batch; every call starts it afresh, also in backward.
  Random random() const { return stream; }

  /// Reports the batch's mean loss.
  void add_loss(double value) const { loss += value; }

  Cpu &cpu;
  bool training;
  /// To be applied to the output, by a layer that declared `offer_epilogue`.
  Activation epilogue;

  std::span<const Tensor> tensors, gradients;
  Random stream;
  double &loss;
  std::span<const ops::WeightMatrix *const> matrices;
  /// Set when decoding: that of the batch's first token.
  std::optional<size_t> position;
  /// Of the output's channels, for a layer that declared `offer_to_fold_norm`; or null.
  const ops::ColumnNorm *norm = nullptr;
};

} // namespace nntrainer
