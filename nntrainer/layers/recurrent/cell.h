#pragma once

#include "nntrainer/layers/recurrent/options.h"
#include "nntrainer/tensor/ops/reused_matrix.h"

#include <memory>

namespace nntrainer {

/// The hidden state h, then the cell state c if there is one.
using States = std::array<Tensor, 2>;

/// One time step of some samples. Every tensor but the weights has a row for each sample.
struct CellStep {
  Cpu &cpu;
  /// x·W + b_ih, a block of `unit` columns for each gate, and h·R + b_hh added to the direct ones.
  /// Forward leaves here what backward needs, and backward replaces that with the gradient.
  Tensor gates;
  States before, after;
  /// For an indirect gate: its columns of R, which backward gets transposed.
  const ops::ReusedMatrix &weight;
  /// Its columns of b_hh, and `unit` values that forward leaves for backward.
  Tensor bias, memo;
  /// [Cell::Form::work_blocks(), samples, unit], free for any use.
  Tensor work;
};

/// The maths of one time step, shared by a cell layer and its sequence layer.
class Cell {
public:
  struct Form {
    size_t gates = 1;
    size_t states = 1;
    /// The last gate does not just add h·R + b_hh, so the cell does that product itself.
    bool has_indirect_gate = false;

    size_t direct_gates() const { return gates - (has_indirect_gate ? 1 : 0); }
    size_t work_blocks() const { return 2 * gates + 1; }
  };

  /// The input and the output gradient of the indirect gate's product with R.
  struct Product {
    Tensor input, gradient;
  };

  virtual ~Cell() = default;

  virtual Form form() const = 0;

  virtual void forward(const CellStep &step) const = 0;

  /// Turns `carry` from the gradient of `after` into that of `before`, leaving out the share that
  /// flows through the direct gates.
  virtual void backward(const CellStep &step, const States &carry) const = 0;

  /// From the rows of all steps after `backward`: h before each, the gate's gradient, the memos.
  virtual Product indirect_product(const Tensor &, const Tensor &, const Tensor &) const {
    return {};
  }
};

using CellMaker = std::unique_ptr<const Cell> (*)(const RecurrentOptions &);

std::unique_ptr<const Cell> rnn_cell(const RecurrentOptions &options);
std::unique_ptr<const Cell> lstm_cell(const RecurrentOptions &options);
std::unique_ptr<const Cell> gru_cell(const RecurrentOptions &options);

} // namespace nntrainer
