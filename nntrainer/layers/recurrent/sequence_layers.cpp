#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/recurrent/recurrence.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

constexpr Property return_sequences_property{
    "return_sequences", &RecurrentOptions::return_sequences,
    "Outputs h of every step, 1:T:unit, and not only of the last, 1:1:unit"};

constexpr Property reverse_property{
    "reverse", &RecurrentOptions::reverse,
    "Reads the rows from the last to the first, with weights called `reverse_*`; each h still goes "
    "to its own row"};

/// Runs a cell over all rows of its input, in one direction or in both.
class SequenceLayer : public Layer {
public:
  using Options = RecurrentOptions;

  SequenceLayer(const Options &options, CellMaker make_cell)
      : options{options}, make_cell{make_cell} {}

  void declare(Declaration &d) override {
    const Slot x = d.input();
    const Shape in = d.shape(x);
    if (in[1] != 1)
      fail("takes a sequence of rows, 1:T:w, but {}", d.describe(x));
    const size_t steps = in[2], rows_out = options.return_sequences ? steps : 1;

    directions.emplace_back(d, x, Recurrence::Route{0, steps, options.reverse}, options, make_cell);
    // Going backwards, the output at the last row depends on that row alone.
    if (options.bidirectional)
      directions.emplace_back(d, x, Recurrence::Route{steps - rows_out, rows_out, true}, options,
                              make_cell);
    y = d.output({in[0], 1, rows_out, directions.size() * options.unit});
    declare_states(d, {in[0], 1, 1, options.unit});
  }

  void forward(const Step &s) const override {
    for (size_t index = 0; const Recurrence &direction : directions) {
      for (size_t state = 0; state < direction.state_count(); ++state)
        copy_or_clear(s, s[initial[state]], direction.initial_state(s, state));
      direction.forward(s);
      for (size_t state = 0; state < direction.state_count(); ++state)
        if (last[state])
          ops::copy(s.cpu, direction.final_state(s, state), s[last[state]].rows());

      const Tensor out = columns_of(index++, s[y]);
      if (options.return_sequences)
        ops::copy(s.cpu, direction.outputs(s), out);
      else
        ops::copy(s.cpu, direction.final_state(s, 0), out.at(1, 0));
    }
  }

  void backward(const Step &s) const override {
    for (size_t index = 0; index < directions.size(); ++index) {
      const Recurrence &direction = directions[index];
      for (size_t state = 0; state < direction.state_count(); ++state)
        copy_or_clear(s, s.grad(last[state]), direction.state_gradient(s, state));

      const Tensor dy = columns_of(index, s.grad(y));
      if (!options.return_sequences)
        ops::copy(s.cpu, dy.at(1, 0), direction.state_gradient(s, 0), ops::Write::Add);
      direction.backward(s, options.return_sequences ? dy : Tensor{},
                         index == 0 ? ops::Write::Overwrite : ops::Write::Add);
      for (size_t state = 0; state < direction.state_count(); ++state)
        if (const Tensor &gradient = s.grad(initial[state]))
          ops::copy(s.cpu, direction.state_gradient(s, state), gradient.rows());
    }
  }

private:
  void declare_states(Declaration &d, const Shape &shape) {
    const size_t count = directions[0].state_count();
    if (options.bidirectional) {
      if (options.reverse)
        fail("it cannot be both bidirectional and reverse");
      return;
    }
    if (d.input_count() > 1) {
      d.expect_inputs(1 + count);
      for (Slot &state : std::span{initial}.first(count))
        if (state = d.input(); d.shape(state) != shape)
          fail("an initial state must be {} for each sample, but {}", shape.sample_text(),
               d.describe(state));
    }
    for (size_t state = 0; state < count && state + 1 < d.outputs_read(); ++state)
      last[state] = d.output(shape);
  }

  static void copy_or_clear(const Step &s, const Tensor &given, const Tensor &rows) {
    if (given)
      ops::copy(s.cpu, given.rows(), rows);
    else
      ops::fill(s.cpu, 0, rows);
  }

  /// One direction's part of the output, as [batch, rows, unit].
  Tensor columns_of(size_t direction, const Tensor &output) const {
    return output.at(1, 0).slice(2, direction * options.unit, options.unit);
  }

  Options options;
  CellMaker make_cell;
  std::vector<Recurrence> directions;
  Slot y;
  std::array<Slot, 2> initial, last;
};

class Rnn final : public SequenceLayer {
public:
  static constexpr std::string_view type = "rnn";
  static constexpr std::string_view summary =
      "Runs `rnncell`, with its weights, over the rows of a 1:T:w input. h starts as 0, or as a "
      "second input of 1:1:unit. Output 1 is the final h.";
  static constexpr auto properties =
      recurrent_properties(return_sequences_property, reverse_property, dropout_property);

  explicit Rnn(const Options &options) : SequenceLayer{options, rnn_cell} {}
};

class Lstm final : public SequenceLayer {
public:
  static constexpr std::string_view type = "lstm";
  static constexpr std::string_view summary =
      "Runs `lstmcell`, with its weights, over the rows of a 1:T:w input. h and c start as 0. "
      "Unless it is bidirectional, two more inputs of 1:1:unit may give them, and outputs 1 and 2 "
      "are their final values.";
  static constexpr auto properties = recurrent_properties(
      gate_property, return_sequences_property, reverse_property, dropout_property,
      Property{"bidirectional", &Options::bidirectional,
               "A second set of weights, `reverse_*`, reads the rows backwards, and its h follows "
               "the first in each output row. Without `return_sequences` both are taken at the "
               "last row, where the second has seen only that row"},
      Property{"max_timestep", &Options::max_timestep, at_least(1),
               "Has no effect: T comes from the input"});

  explicit Lstm(const Options &options) : SequenceLayer{options, lstm_cell} {}
};

class Gru final : public SequenceLayer {
public:
  static constexpr std::string_view type = "gru";
  static constexpr std::string_view summary =
      "Runs `grucell`, with its weights, over the rows of a 1:T:w input. h starts as 0, or as a "
      "second input of 1:1:unit. Output 1 is the final h.";
  static constexpr auto properties =
      recurrent_properties(gate_property, reset_after_property, return_sequences_property,
                           reverse_property, dropout_property);

  explicit Gru(const Options &options) : SequenceLayer{options, gru_cell} {}
};

template LayerType layer_type<Rnn>();
template LayerType layer_type<Lstm>();
template LayerType layer_type<Gru>();

} // namespace nntrainer
