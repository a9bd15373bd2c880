#pragma once

#include "nntrainer/layers/layer.h"
#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/weight_matrix.h"

namespace nntrainer {

/// Products with a WeightUse::Product or Table weight, in whichever form a step has it: as floats,
/// packed, or streamed from a file.
class WeightProduct {
public:
  /// The part of the matrix that gives `count` outputs from `first` on.
  struct Slice {
    void forward(const Tensor &x, const Tensor &y, const ops::MatmulOptions &options = {}) const;
    void backward(const Tensor &dy, const Tensor &dx, ops::Write write) const;

    size_t first, count;
    Cpu &cpu;
    const ops::PackedMatrix *packed;
    /// The floats as [in, count], or else scratch.
    const Tensor &memory;
    /// Training rounds to 8 bits only in mixed precision; inference always does.
    bool expands = false;
  };

  WeightProduct() = default;
  WeightProduct(Declaration &d, WeightSpec spec);

  /// Scratch for products of up to `rows` rows with any of `products`; undeclared if none needs it.
  static Slot declare_scratch(Declaration &d, std::span<const WeightProduct> products, size_t rows);

  Slot slot() const { return weight; }

  /// y = x·W, finished as the options say.
  void forward(const Step &s, const Tensor &x, const Tensor &y, Slot scratch,
               const ops::MatmulOptions &options = {}) const;
  /// dx = dy·Wᵀ.
  void backward(const Step &s, const Tensor &dy, const Tensor &dx, Slot scratch,
                ops::Write write = ops::Write::Overwrite) const;
  /// Overwrites the weight's gradient, if the step has one.
  void weight_backward(const Step &s, const Tensor &x, const Tensor &dy) const;

  /// Covers the outputs in order. `most` is a multiple of 32.
  void for_each_slice(const Step &s, Slot scratch, size_t most,
                      FunctionRef<void(const Slice &)> visit) const;
  /// The weights of one output. Several threads may call it at once.
  void read_row(const Step &s, size_t output, const Tensor &values) const;

private:
  /// Floats, or their gradient, as [in, out].
  Tensor oriented(const Tensor &floats) const { return is_table ? floats.transposed() : floats; }

  Slot weight;
  bool is_table = false;
};

} // namespace nntrainer
