#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/recurrent/recurrence.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

constexpr Property return_sequences_property{
    "return_sequences", &RecurrentOptions::return_sequences,
    "Outputs h of every step, 1:T:unit, and not only of the last, 1:1:unit"};

/// Runs a cell over all rows of its input from a zero state, in one direction or in both.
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

    directions.emplace_back(d, x, Recurrence::Route{0, steps}, options, make_cell);
    // Going backwards, the output at the last row depends on that row alone.
    if (options.bidirectional)
      directions.emplace_back(d, x, Recurrence::Route{steps - rows_out, rows_out, true}, options,
                              make_cell);
    y = d.output({in[0], 1, rows_out, directions.size() * options.unit});
  }

  void forward(const Step &s) const override {
    for (size_t index = 0; const Recurrence &direction : directions) {
      for (size_t state = 0; state < direction.state_count(); ++state)
        ops::fill(s.cpu, 0, direction.initial_state(s, state));
      direction.forward(s);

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
        ops::fill(s.cpu, 0, direction.state_gradient(s, state));

      const Tensor dy = columns_of(index, s.grad(y));
      if (!options.return_sequences)
        ops::copy(s.cpu, dy.at(1, 0), direction.state_gradient(s, 0));
      direction.backward(s, options.return_sequences ? dy : Tensor{},
                         index == 0 ? ops::Write::Overwrite : ops::Write::Add);
    }
  }

private:
  /// One direction's part of the output, as [batch, rows, unit].
  Tensor columns_of(size_t direction, const Tensor &output) const {
    return output.at(1, 0).slice(2, direction * options.unit, options.unit);
  }

  Options options;
  CellMaker make_cell;
  std::vector<Recurrence> directions;
  Slot y;
};

class Rnn final : public SequenceLayer {
public:
  static constexpr std::string_view type = "rnn";
  static constexpr std::string_view summary =
      "Runs `rnncell`, with its weights, over the rows of a 1:T:w input, starting from h = 0.";
  static constexpr auto properties =
      recurrent_properties(return_sequences_property, dropout_property);

  explicit Rnn(const Options &options) : SequenceLayer{options, rnn_cell} {}
};

class Lstm final : public SequenceLayer {
public:
  static constexpr std::string_view type = "lstm";
  static constexpr std::string_view summary =
      "Runs `lstmcell`, with its weights, over the rows of a 1:T:w input, starting from h = c = 0.";
  static constexpr auto properties = recurrent_properties(
      gate_property, return_sequences_property, dropout_property,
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
      "Runs `grucell`, with its weights, over the rows of a 1:T:w input, starting from h = 0.";
  static constexpr auto properties = recurrent_properties(
      gate_property, reset_after_property, return_sequences_property, dropout_property);

  explicit Gru(const Options &options) : SequenceLayer{options, gru_cell} {}
};

template LayerType layer_type<Rnn>();
template LayerType layer_type<Lstm>();
template LayerType layer_type<Gru>();

} // namespace nntrainer
