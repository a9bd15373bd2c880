#include "nntrainer/layers/recurrent/recurrence.h"

#include "nntrainer/layers/activation/dropout.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

using ops::Write;

Recurrence::Recurrence(Declaration &d, Slot x, Route route, const RecurrentOptions &options,
                       CellMaker make)
    : cell{make(options)}, form{cell->form()}, route{route}, unit{options.unit},
      dropout_rate{effective_dropout_rate(options.dropout_rate)}, x{x} {
  declare_weights(d, options);
  if (dropout_rate > 0)
    d.needs_whole_batch();

  const size_t batch = d.shape(x)[0], width = d.shape(x)[3];
  const auto kept = [&](size_t steps, size_t columns) {
    const Slot slot = d.scratch({steps, batch, columns}, Pass::Forward);
    d.keep_for_backward(slot);
    return slot;
  };
  inputs = d.scratch({route.steps, batch, width}, Pass::Forward);
  d.keep_for_gradient_of(from_input.weight, inputs);
  gates = kept(route.steps, form.gates * unit);
  if (form.has_indirect_gate)
    memos = kept(route.steps, unit);
  for (size_t state = 0; state < form.states; ++state) {
    states[state] = kept(route.steps + 1, unit);
    carries[state] = d.scratch({batch, unit}, Pass::Backward);
  }
  work = d.scratch({form.work_blocks(), batch, unit});
  d_inputs = d.scratch({route.steps, batch, width}, Pass::Backward);

  const auto packed = [&](size_t rows, size_t columns, Pass pass) {
    return d.scratch(ops::ReusedMatrix::storage(d.cpu(), rows, columns), pass);
  };
  packed_direct = packed(unit, form.direct_gates() * unit, Pass::Forward);
  packed_direct_transposed = packed(form.direct_gates() * unit, unit, Pass::Backward);
  if (form.has_indirect_gate)
    packed_indirect = packed(unit, unit, Pass::Both);
}

void Recurrence::declare_weights(Declaration &d, const RecurrentOptions &options) {
  const std::string prefix = route.reversed ? "reverse_" : "";
  const size_t columns = form.gates * unit;
  from_input.weight = d.weight(options.weight(prefix + "weight_ih", {d.shape(x)[3], columns}));
  from_hidden.weight = d.weight(options.weight(prefix + "weight_hh", {unit, columns}));
  if (options.disable_bias)
    return;
  from_input.bias =
      d.weight(options.bias(prefix + (options.integrate_bias ? "bias_h" : "bias_ih"), {columns}));
  if (!options.integrate_bias)
    from_hidden.bias = d.weight(options.bias(prefix + "bias_hh", {columns}));
}

Tensor Recurrence::by_time(const Step &s, Slot slot) const {
  return s[slot].memory_as(s[slot].shape().with(1, batch(s)));
}

Tensor Recurrence::on_route(const Tensor &sequences) const {
  return sequences.at(1, 0).slice(1, route.first, route.steps).swapped(0, 1);
}

Tensor Recurrence::states_before(const Step &s, size_t state) const {
  return by_time(s, states[state]).slice(0, route.reversed ? 1 : 0, route.steps);
}

Tensor Recurrence::states_after(const Step &s, size_t state) const {
  return by_time(s, states[state]).slice(0, route.reversed ? 0 : 1, route.steps);
}

Tensor Recurrence::direct(const Tensor &columns) const {
  return columns ? columns.slice(columns.rank() - 1, 0, form.direct_gates() * unit) : Tensor{};
}

Tensor Recurrence::indirect(const Tensor &columns) const {
  return columns ? columns.slice(columns.rank() - 1, form.direct_gates() * unit, unit) : Tensor{};
}

Tensor Recurrence::initial_state(const Step &s, size_t state) const {
  return states_before(s, state).at(0, row_at(0));
}

Tensor Recurrence::final_state(const Step &s, size_t state) const {
  return states_after(s, state).at(0, row_at(route.steps - 1));
}

Tensor Recurrence::outputs(const Step &s) const { return states_after(s, 0).swapped(0, 1); }

Tensor Recurrence::state_gradient(const Step &s, size_t state) const {
  return s[carries[state]].slice(0, 0, batch(s));
}

Recurrence::Packed Recurrence::pack(const Step &s, Pass pass) const {
  const bool forward = pass == Pass::Forward;
  const auto packed = [&](const Tensor &columns, Slot memory) {
    return ops::ReusedMatrix{s.cpu, forward ? columns : columns.transposed(), s[memory]};
  };
  const Tensor &weight = s[from_hidden.weight];
  return {packed(direct(weight), forward ? packed_direct : packed_direct_transposed),
          form.has_indirect_gate ? packed(indirect(weight), packed_indirect) : ops::ReusedMatrix{}};
}

/// A thread that takes its own samples through all steps never waits for another, but reads all
/// of R at each step. With too few samples to repay that, the threads share each step instead.
void Recurrence::for_samples(const Step &s, FunctionRef<void(Samples)> task) const {
  constexpr size_t least_share = 4;
  const size_t share = divide_up(batch(s), s.cpu.threads());
  s.cpu.parallel_ranges(batch(s), share < least_share ? batch(s) : share,
                        [&](size_t begin, size_t end) {
                          task({begin, end - begin});
                        });
}

CellStep Recurrence::cell_step(const Step &s, size_t row, Samples samples,
                               const Packed &weight) const {
  CellStep step{.cpu = s.cpu,
                .gates = samples.of(by_time(s, gates).at(0, row)),
                .weight = weight.indirect,
                .work = s[work].slice(1, samples.first, samples.count)};
  for (size_t state = 0; state < form.states; ++state) {
    step.before[state] = samples.of(states_before(s, state).at(0, row));
    step.after[state] = samples.of(states_after(s, state).at(0, row));
  }
  if (form.has_indirect_gate) {
    step.bias = indirect(s[from_hidden.bias]);
    step.memo = samples.of(by_time(s, memos).at(0, row));
  }
  return step;
}

Tensor Recurrence::gates_at(const Step &s, size_t step, Samples samples) const {
  return step < route.steps ? samples.of(by_time(s, gates).at(0, row_at(step))) : Tensor{};
}

void Recurrence::drop_out(const Step &s, size_t row, Samples samples, const Tensor &h) const {
  if (!s.training || dropout_rate == 0)
    return;
  // A seed for each sample, so that the masks do not depend on how threads share the batch.
  const Random random = s.random().fork(route.reversed ? 1 : 0).fork(row);
  for (size_t i = 0; i < samples.count; ++i)
    ops::dropout(s.cpu, h.at(0, i), dropout_rate, random.fork(samples.first + i).bits(),
                 h.at(0, i));
}

void Recurrence::forward(const Step &s) const {
  ops::copy(s.cpu, on_route(s[x]), by_time(s, inputs));
  from_input.forward(s, by_time(s, inputs).rows(), by_time(s, gates).rows());

  const Packed weight = pack(s, Pass::Forward);
  const Tensor bias = direct(s[from_hidden.bias]);
  for_samples(s, [&](Samples samples) {
    for (size_t t = 0; t < route.steps; ++t) {
      const CellStep step = cell_step(s, row_at(t), samples, weight);
      weight.direct.multiply(s.cpu, step.before[0], direct(step.gates), Write::Add, bias,
                             gates_at(s, t + 1, samples));
      cell->forward(step);
      drop_out(s, row_at(t), samples, step.after[0]);
    }
  });
}

void Recurrence::backward(const Step &s, const Tensor &d_outputs, Write write) const {
  const Packed weight = pack(s, Pass::Backward);
  for_samples(s, [&](Samples samples) {
    States carry;
    for (size_t state = 0; state < form.states; ++state)
      carry[state] = samples.of(state_gradient(s, state));
    const Tensor &dh = carry[0];

    for (size_t t = route.steps; t-- > 0;) {
      const size_t row = row_at(t);
      const CellStep step = cell_step(s, row, samples, weight);
      if (d_outputs)
        ops::add(s.cpu, dh, samples.of(d_outputs.at(1, row)), dh);
      drop_out(s, row, samples, dh);
      cell->backward(step, carry);
      weight.direct.multiply(s.cpu, direct(step.gates), dh, Write::Add, {},
                             gates_at(s, t - 1, samples));
    }
  });

  const Tensor dx = s.grad(x) ? by_time(s, d_inputs) : Tensor{};
  from_input.backward(s, by_time(s, inputs).rows(), by_time(s, gates).rows(), rows_if_any(dx));
  if (dx)
    ops::copy(s.cpu, dx, on_route(s.grad(x)), write);
  recurrent_weight_gradients(s);
}

void Recurrence::recurrent_weight_gradients(const Step &s) const {
  const Tensor &d_weight = s.grad(from_hidden.weight), &d_bias = s.grad(from_hidden.bias);
  const Tensor h = states_before(s, 0).rows(), d_gates = by_time(s, gates).rows();

  if (d_weight)
    ops::matmul(s.cpu, h.transposed(), direct(d_gates), direct(d_weight));
  // In the direct gates the two biases act alike.
  if (d_bias && s.grad(from_input.bias))
    ops::copy(s.cpu, direct(s.grad(from_input.bias)), direct(d_bias));
  else if (d_bias)
    ops::sum(s.cpu, direct(d_gates), direct(d_bias));

  if (!form.has_indirect_gate)
    return;
  const auto [input, gradient] =
      cell->indirect_product(h, indirect(d_gates), by_time(s, memos).rows());
  if (d_weight)
    ops::matmul(s.cpu, input.transposed(), gradient, indirect(d_weight));
  if (d_bias)
    ops::sum(s.cpu, gradient, indirect(d_bias));
}

} // namespace nntrainer
