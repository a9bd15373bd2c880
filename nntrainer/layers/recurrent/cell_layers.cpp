#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/recurrent/recurrence.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

/// One step of a cell, whose states are inputs and outputs.
class CellLayer : public Layer {
public:
  using Options = RecurrentOptions;

  CellLayer(const Options &options, CellMaker make_cell) : options{options}, make_cell{make_cell} {}

  void declare(Declaration &d) override {
    const Slot x = d.input();
    const Shape in = d.shape(x);
    if (in[1] != 1 || in[2] != 1)
      fail("takes one row, 1:1:w, but {}", d.describe(x));
    recurrence.emplace(d, x, Recurrence::Route{}, options, make_cell);

    d.expect_inputs(1 + recurrence->state_count());
    for (size_t state = 0; state < recurrence->state_count(); ++state) {
      before[state] = d.input();
      if (d.shape(before[state]) != in.with(3, options.unit))
        fail("its states must be 1:1:{}, as `unit` says, but {}", options.unit,
             d.describe(before[state]));
      after[state] = d.output_like(before[state]);
    }
  }

  void forward(const Step &s) const override {
    for (size_t state = 0; state < recurrence->state_count(); ++state)
      ops::copy(s.cpu, s[before[state]].rows(), recurrence->initial_state(s, state));
    recurrence->forward(s);
    for (size_t state = 0; state < recurrence->state_count(); ++state)
      ops::copy(s.cpu, recurrence->final_state(s, state), s[after[state]].rows());
  }

  void backward(const Step &s) const override {
    take_gradients(s);
    pass_gradients(s);
  }

protected:
  void take_gradients(const Step &s) const {
    for (size_t state = 0; state < recurrence->state_count(); ++state)
      ops::copy(s.cpu, s.grad(after[state]).rows(), recurrence->state_gradient(s, state));
  }

  void pass_gradients(const Step &s) const {
    recurrence->backward(s, {}, ops::Write::Overwrite);
    for (size_t state = 0; state < recurrence->state_count(); ++state)
      if (const Tensor &gradient = s.grad(before[state]))
        ops::copy(s.cpu, recurrence->state_gradient(s, state), gradient.rows());
  }

  std::optional<Recurrence> recurrence;
  std::array<Slot, 2> before, after;

private:
  Options options;
  CellMaker make_cell;
};

class RnnCell final : public CellLayer {
public:
  static constexpr std::string_view type = "rnncell";
  static constexpr std::string_view summary =
      "From the inputs x (1:1:w) and h (1:1:unit), the next h = act(x·W + b_ih + h·R + b_hh). "
      "Weights: `weight_ih` [w, unit], `weight_hh` [unit, unit], `bias_ih` and `bias_hh` [unit].";
  static constexpr auto properties = recurrent_properties(dropout_property);

  explicit RnnCell(const Options &options) : CellLayer{options, rnn_cell} {}
};

class LstmCell final : public CellLayer {
public:
  static constexpr std::string_view type = "lstmcell";
  static constexpr std::string_view summary =
      "From the inputs x (1:1:w), h and c (1:1:unit), the next h and c. The column blocks of x·W + "
      "b_ih + h·R + b_hh give i, f, g and o, g through `act` and the others through `gate`; then c "
      "= f⊙c + i⊙g and h = o⊙act(c). Weights: `weight_ih` [w, 4·unit], `weight_hh` [unit, 4·unit], "
      "`bias_ih` and `bias_hh` [4·unit].";
  static constexpr auto properties = recurrent_properties(gate_property, dropout_property);

  explicit LstmCell(const Options &options) : CellLayer{options, lstm_cell} {}
};

class GruCell final : public CellLayer {
public:
  static constexpr std::string_view type = "grucell";
  static constexpr std::string_view summary =
      "From the inputs x (1:1:w) and h (1:1:unit), the next h = z⊙h + (1 - z)⊙g. The column blocks "
      "are z, r and g; z and r are gate(x·W + b_ih + h·R + b_hh), and `reset_after` decides g. "
      "Weights: `weight_ih` [w, 3·unit], `weight_hh` [unit, 3·unit], `bias_ih` and `bias_hh` "
      "[3·unit].";
  static constexpr auto properties =
      recurrent_properties(gate_property, reset_after_property, dropout_property);

  explicit GruCell(const Options &options) : CellLayer{options, gru_cell} {}
};

class ZoneoutLstmCell final : public CellLayer {
public:
  static constexpr std::string_view type = "zoneout_lstmcell";
  static constexpr std::string_view summary =
      "An `lstmcell` in which, during training, each element of h and c may keep its old value.";

  struct Options : RecurrentOptions {
    float hidden_state_zoneout_rate = 0;
    float cell_state_zoneout_rate = 0;
    size_t timestep = 0;
    bool test = false;
  };
  static constexpr auto properties = recurrent_properties(
      gate_property,
      Property{"hidden_state_zoneout_rate", &Options::hidden_state_zoneout_rate, between(0, 1),
               "The chance that an element of h keeps its old value"},
      Property{"cell_state_zoneout_rate", &Options::cell_state_zoneout_rate, between(0, 1),
               "The same for c"},
      Property{"max_timestep", &Options::max_timestep, required(at_least(1)),
               "The number of unrolled steps"},
      Property{"timestep", &Options::timestep, required(), "This step among them, from 0"},
      Property{"test", &Options::test,
               "Reads the masks (1 takes the new value) from two more weights, "
               "`hidden_state_zoneout_mask` and `cell_state_zoneout_mask`, each "
               "(max_timestep·batch):1:1:unit"});

  explicit ZoneoutLstmCell(const Options &options)
      : CellLayer{options, lstm_cell}, options{options} {
    if (options.timestep >= *options.max_timestep)
      fail("timestep is {}, but must be below max_timestep, which is {}", options.timestep,
           *options.max_timestep);
  }

  void declare(Declaration &d) override {
    CellLayer::declare(d);
    d.needs_whole_batch();
    const Shape state = d.shape(before[0]);
    if (options.test)
      for (size_t i = 0;
           const char *name : {"hidden_state_zoneout_mask", "cell_state_zoneout_mask"})
        fixed_masks[i++] = d.weight({.name = name,
                                     .shape = state.with(0, *options.max_timestep * state[0]),
                                     .initializer = Initializer::Ones,
                                     .role = WeightRole::State});
  }

  void forward(const Step &s) const override {
    CellLayer::forward(s);
    if (!s.training)
      return;
    for (size_t state = 0; state < 2; ++state) {
      const float *old = s[before[state]].data();
      float *next = s[after[state]].data();
      for_each_mask(s, state,
                    [&](size_t i, float mask) { next[i] = mask * next[i] + (1 - mask) * old[i]; });
    }
  }

  void backward(const Step &s) const override {
    if (!s.training)
      return CellLayer::backward(s);
    take_gradients(s);
    for (size_t state = 0; state < 2; ++state) {
      float *gradient = recurrence->state_gradient(s, state).data();
      for_each_mask(s, state, [&](size_t i, float mask) { gradient[i] *= mask; });
    }
    pass_gradients(s);
    for (size_t state = 0; state < 2; ++state) {
      const float *d_next = s.grad(after[state]).data();
      if (float *d_old = s.grad(before[state]).data())
        for_each_mask(s, state, [&](size_t i, float mask) { d_old[i] += (1 - mask) * d_next[i]; });
    }
  }

private:
  /// Calls `use(element, mask)` with the same masks in both passes.
  template <class Use> void for_each_mask(const Step &s, size_t state, const Use &use) const {
    const size_t count = s[before[state]].elements();
    if (const Tensor &fixed = s[fixed_masks[state]]) {
      const float *masks =
          fixed.split_axis(0, *options.max_timestep).at(0, options.timestep).data();
      for (size_t i = 0; i < count; ++i)
        use(i, masks[i]);
      return;
    }
    const float rate =
        state == 0 ? options.hidden_state_zoneout_rate : options.cell_state_zoneout_rate;
    Random random = s.random().fork(state);
    for (size_t i = 0; i < count; ++i)
      use(i, random.uniform() < rate ? 0.f : 1.f);
  }

  Options options;
  std::array<Slot, 2> fixed_masks;
};

template LayerType layer_type<RnnCell>();
template LayerType layer_type<LstmCell>();
template LayerType layer_type<GruCell>();
template LayerType layer_type<ZoneoutLstmCell>();

} // namespace nntrainer
