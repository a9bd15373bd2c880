#pragma once

#include "nntrainer/layers/declaration.h"
#include "nntrainer/layers/dense/projection.h"
#include "nntrainer/layers/recurrent/cell.h"

namespace nntrainer {

/// Runs a cell over the rows of an input, with one set of weights. A cell layer is the case of
/// one row. Only the products with h go step by step: x·W and each weight's gradient are one
/// product over all steps. To that end it stores everything time-major, as [steps, batch, width].
class Recurrence {
public:
  /// The rows of the input that it reads, and in which order.
  struct Route {
    size_t first = 0, steps = 1;
    bool reversed = false;
  };

  /// Declares the weights and the memory. `x` is b:1:T:w.
  Recurrence(Declaration &d, Slot x, Route route, const RecurrentOptions &options, CellMaker make);

  size_t state_count() const { return form.states; }

  /// [batch, unit]. The caller fills it before `forward`.
  Tensor initial_state(const Step &s, size_t state) const;
  void forward(const Step &s) const;
  /// [batch, unit].
  Tensor final_state(const Step &s, size_t state) const;
  /// h after each step, in the order of the input's rows: [batch, steps, unit].
  Tensor outputs(const Step &s) const;

  /// [batch, unit]. The caller puts the final state's gradient here before `backward`, and finds
  /// the initial state's afterwards.
  Tensor state_gradient(const Step &s, size_t state) const;
  /// `d_outputs` may be empty. `write` applies to the gradient of the input.
  void backward(const Step &s, const Tensor &d_outputs, ops::Write write) const;

private:
  struct Samples {
    size_t first, count;
    Tensor of(const Tensor &rows) const { return rows.slice(0, first, count); }
  };

  /// The columns of R, packed for all steps of one pass; in backward they are transposed.
  struct Packed {
    ops::ReusedMatrix direct, indirect;
  };

  void declare_weights(Declaration &d, const RecurrentOptions &options);

  size_t batch(const Step &s) const { return s[x].size(0); }
  /// A slot of [steps, batch, width] at the current batch size.
  Tensor by_time(const Step &s, Slot slot) const;
  /// The rows on the route of a tensor like the input, as [steps, batch, width].
  Tensor on_route(const Tensor &sequences) const;
  /// The state before, or after, each row: [steps, batch, unit].
  Tensor states_before(const Step &s, size_t state) const;
  Tensor states_after(const Step &s, size_t state) const;
  /// The row that is read at this step.
  size_t row_at(size_t step) const { return route.reversed ? route.steps - 1 - step : step; }
  /// The columns of the direct gates, or of the indirect one, of a tensor that may be empty.
  Tensor direct(const Tensor &columns) const;
  Tensor indirect(const Tensor &columns) const;

  Packed pack(const Step &s, Pass pass) const;
  void for_samples(const Step &s, FunctionRef<void(Samples)> task) const;
  CellStep cell_step(const Step &s, size_t row, Samples samples, const Packed &weight) const;
  /// Empty past either end of the route.
  Tensor gates_at(const Step &s, size_t step, Samples samples) const;
  void drop_out(const Step &s, size_t row, Samples samples, const Tensor &h) const;
  void recurrent_weight_gradients(const Step &s) const;

  std::unique_ptr<const Cell> cell;
  Cell::Form form;
  Route route;
  size_t unit;
  float dropout_rate;

  Slot x;
  Projection from_input, from_hidden;
  Slot inputs, gates, memos, work, d_inputs;
  Slot packed_direct, packed_direct_transposed, packed_indirect;
  std::array<Slot, 2> states, carries;
};

} // namespace nntrainer
