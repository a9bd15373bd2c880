#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/ops/write.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

struct MatmulOptions {
  float alpha = 1;
  Write write = Write::Overwrite;
  Tensor bias;                              ///< one value for each column, or none
  Activation activation = Activation::None; ///< element-wise, applied last
  /// As the bias, but a factor that is applied before it. Only for floats, and a c with contiguous
  /// rows.
  Tensor scale;
  /// A matrix with contiguous rows that this thread will soon need, and may fetch meanwhile.
  Tensor upcoming;
};

/// c = activation(alpha * a * b + bias), for a of [..., m, k], b of [..., k, n], c of [..., m, n].
///
/// Each tensor has stride 1 on one of its last two axes, so `transposed()` views cost no copy.
/// In mixed precision, a and b may be rounded to BF16.
/// The leading axes of a and b broadcast. Where c has size 1 on one of them, or lacks it, the
/// products are summed: that is the gradient of a broadcast operand.
void matmul(Cpu &cpu, const Tensor &a, const Tensor &b, const Tensor &c,
            const MatmulOptions &options = {});

} // namespace nntrainer::ops
