#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/ops/write.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

/// The right operand of many products with few rows, as in the steps of a recurrent layer.
/// `matmul` would copy it into panels for each of them; this does so once.
class ReusedMatrix {
public:
  /// The memory that a matrix of this size takes.
  static Shape storage(const Cpu &cpu, size_t rows, size_t columns);

  ReusedMatrix() = default;
  /// `matrix` has stride 1 on one of its two axes. `memory` must outlive this.
  ReusedMatrix(Cpu &cpu, const Tensor &matrix, const Tensor &memory);

  /// c = a * matrix + bias. The rows of a and c are contiguous; the bias may be empty. `upcoming`
  /// is a matrix that the caller will soon need, which is fetched meanwhile.
  void multiply(Cpu &cpu, const Tensor &a, const Tensor &c, Write write, const Tensor &bias = {},
                const Tensor &upcoming = {}) const;

private:
  Tensor panels;
  size_t columns = 0;
};

} // namespace nntrainer::ops
