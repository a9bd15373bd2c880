#include "nntrainer/layers/recurrent/cell.h"

#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {
namespace {

using ops::Write;

/// One block of a step's gates. It keeps the activation's output or its input, whichever the
/// derivative needs; in the second case backward computes the output again.
struct Gate {
  Gate(const CellStep &step, size_t index, Activation kind)
      : cpu{step.cpu}, kind{kind}, keeps_output{ops::derivative_uses_output(kind)},
        kept{step.gates.slice(1, index * step.work.size(2), step.work.size(2))},
        value{keeps_output ? kept : step.work.at(0, 2 * index + 1)},
        gradient{step.work.at(0, 2 * index + 2)} {}

  void activate() const { ops::activate(cpu, kind, kept, value); }

  /// Makes `value` valid in backward.
  void recall() const {
    if (!keeps_output)
      activate();
  }

  /// From the `gradient` of the value, puts that of the activation's input in `kept`.
  void backward() const {
    ops::activate_backward(cpu, kind, kept, gradient, gradient);
    ops::copy(cpu, gradient, kept);
  }

  Cpu &cpu;
  Activation kind;
  bool keeps_output;
  Tensor kept, value, gradient;
};

/// The block of `work` that no gate uses.
Tensor spare(const CellStep &step) { return step.work.at(0, 0); }

class RnnMaths final : public Cell {
public:
  explicit RnnMaths(const RecurrentOptions &options) : act{options.hidden_state_activation} {}

  Form form() const override { return {}; }

  void forward(const CellStep &step) const override {
    const Gate h{step, 0, act};
    h.activate();
    ops::copy(step.cpu, h.value, step.after[0]);
  }

  void backward(const CellStep &step, const States &carry) const override {
    const Gate h{step, 0, act};
    ops::copy(step.cpu, carry[0], h.gradient);
    h.backward();
    ops::fill(step.cpu, 0, carry[0]);
  }

private:
  Activation act;
};

class LstmMaths final : public Cell {
public:
  explicit LstmMaths(const RecurrentOptions &options)
      : act{options.hidden_state_activation}, gate{options.recurrent_activation} {}

  Form form() const override { return {.gates = 4, .states = 2}; }

  void forward(const CellStep &step) const override {
    Cpu &cpu = step.cpu;
    const Gate i{step, 0, gate}, f{step, 1, gate}, g{step, 2, act}, o{step, 3, gate};
    for (const Gate *each : {&i, &f, &g, &o})
      each->activate();

    const auto &[h, c] = step.after;
    ops::multiply(cpu, f.value, step.before[1], c);
    ops::multiply(cpu, i.value, g.value, c, Write::Add);
    ops::activate(cpu, act, c, h);
    ops::multiply(cpu, h, o.value, h);
  }

  void backward(const CellStep &step, const States &carry) const override {
    Cpu &cpu = step.cpu;
    const Gate i{step, 0, gate}, f{step, 1, gate}, g{step, 2, act}, o{step, 3, gate};
    for (const Gate *each : {&i, &f, &g, &o})
      each->recall();

    // h = o⊙act(c)
    const auto &[dh, dc] = carry;
    const Tensor &c = step.after[1], act_c = spare(step);
    ops::activate(cpu, act, c, act_c);
    ops::multiply(cpu, dh, act_c, o.gradient);
    ops::multiply(cpu, dh, o.value, dh);
    ops::activate_backward(cpu, act, ops::derivative_uses_output(act) ? act_c : c, dh, dh);
    ops::add(cpu, dc, dh, dc);
    ops::fill(cpu, 0, dh);

    // c = f⊙c_before + i⊙g
    ops::multiply(cpu, dc, g.value, i.gradient);
    ops::multiply(cpu, dc, step.before[1], f.gradient);
    ops::multiply(cpu, dc, i.value, g.gradient);
    ops::multiply(cpu, dc, f.value, dc);
    for (const Gate *each : {&i, &f, &g, &o})
      each->backward();
  }

private:
  Activation act, gate;
};

/// The same with the usual functions, in one kernel.
class FusedLstmMaths final : public Cell {
public:
  Form form() const override { return {.gates = 4, .states = 2}; }

  void forward(const CellStep &step) const override {
    for (size_t i = 0; i < step.gates.size(0); ++i)
      step.cpu.kernels().activation.lstm(row_of(step, i), &step.after[0](i, 0));
  }

  void backward(const CellStep &step, const States &carry) const override {
    for (size_t i = 0; i < step.gates.size(0); ++i)
      step.cpu.kernels().activation.lstm_backward(row_of(step, i), &carry[0](i, 0),
                                                  &carry[1](i, 0));
  }

private:
  static LstmRow row_of(const CellStep &step, size_t i) {
    return {step.after[1].size(1), &step.gates(i, 0), &step.before[1](i, 0), &step.after[1](i, 0)};
  }
};

/// With `reset_after` the memo is h·Rg + b_hh, and after backward its gradient; else it is r⊙h.
class GruMaths final : public Cell {
public:
  explicit GruMaths(const RecurrentOptions &options)
      : act{options.hidden_state_activation}, gate{options.recurrent_activation},
        reset_after{options.reset_after} {}

  Form form() const override { return {.gates = 3, .has_indirect_gate = true}; }

  void forward(const CellStep &step) const override {
    Cpu &cpu = step.cpu;
    const Gate z{step, 0, gate}, r{step, 1, gate}, g{step, 2, act};
    const Tensor &h = step.before[0], &next = step.after[0];
    z.activate();
    r.activate();
    if (reset_after) {
      step.weight.multiply(cpu, h, step.memo, Write::Overwrite, step.bias);
      ops::multiply(cpu, r.value, step.memo, g.kept, Write::Add);
    } else {
      ops::multiply(cpu, r.value, h, step.memo);
      step.weight.multiply(cpu, step.memo, g.kept, Write::Add, step.bias);
    }
    g.activate();

    // z⊙h + (1 - z)⊙g = z⊙(h - g) + g
    ops::subtract(cpu, h, g.value, next);
    ops::multiply(cpu, next, z.value, next);
    ops::add(cpu, next, g.value, next);
  }

  void backward(const CellStep &step, const States &carry) const override {
    Cpu &cpu = step.cpu;
    const Gate z{step, 0, gate}, r{step, 1, gate}, g{step, 2, act};
    for (const Gate *each : {&z, &r, &g})
      each->recall();

    const Tensor &h = step.before[0], &dh = carry[0];
    ops::subtract(cpu, h, g.value, z.gradient);
    ops::multiply(cpu, z.gradient, dh, z.gradient);
    ops::copy(cpu, dh, g.gradient);
    ops::multiply(cpu, dh, z.value, dh);
    ops::subtract(cpu, g.gradient, dh, g.gradient);
    g.backward();

    if (reset_after) {
      ops::multiply(cpu, g.kept, step.memo, r.gradient);
      ops::multiply(cpu, g.kept, r.value, step.memo);
      step.weight.multiply(cpu, step.memo, dh, Write::Add);
    } else {
      const Tensor d_memo = spare(step);
      step.weight.multiply(cpu, g.kept, d_memo, Write::Overwrite);
      ops::multiply(cpu, d_memo, h, r.gradient);
      ops::multiply(cpu, d_memo, r.value, dh, Write::Add);
    }
    z.backward();
    r.backward();
  }

  Product indirect_product(const Tensor &h, const Tensor &d_gate,
                           const Tensor &memo) const override {
    return reset_after ? Product{h, memo} : Product{memo, d_gate};
  }

private:
  Activation act, gate;
  bool reset_after;
};

} // namespace

std::unique_ptr<const Cell> rnn_cell(const RecurrentOptions &options) {
  return std::make_unique<RnnMaths>(options);
}

std::unique_ptr<const Cell> lstm_cell(const RecurrentOptions &options) {
  if (options.hidden_state_activation == Activation::Tanh &&
      options.recurrent_activation == Activation::Sigmoid)
    return std::make_unique<FusedLstmMaths>();
  return std::make_unique<LstmMaths>(options);
}

std::unique_ptr<const Cell> gru_cell(const RecurrentOptions &options) {
  return std::make_unique<GruMaths>(options);
}

} // namespace nntrainer
