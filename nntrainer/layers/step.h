#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/layers/slot.h"
#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer {

namespace ops {
class PackedMatrix;
}

/// What a layer sees of one pass over one batch.
struct Step {
  /// The slot's tensor. Outside its declared lifetime it has a shape but no memory.
  const Tensor &operator[](Slot slot) const { return tensors[slot.index]; }

  /// In backward: for an output, the incoming gradient, to be read only. For an input or a weight,
  /// the gradient to overwrite, or an empty tensor if nobody needs it. The engine does the summing
  /// where a tensor has several readers.
  const Tensor &grad(Slot slot) const { return gradients[slot.index]; }

  /// A WeightUse::Product weight that is not FP32 in this step, as [out, in]; otherwise null.
  const ops::PackedMatrix *packed(Slot slot) const {
    return matrices.empty() ? nullptr : matrices[slot.index];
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
  std::span<const ops::PackedMatrix *const> matrices;
};

} // namespace nntrainer
