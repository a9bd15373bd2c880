#include "nntrainer/base/text.h"
#include "nntrainer/formats/onnx/lstm_gates.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

struct Cell {
  const char *layer;
  /// For each of the layer's blocks of columns, the file's.
  Integers gates;
  size_t states;
  /// The layer's key for each of the functions that the file lists for one direction.
  std::vector<const char *> function_keys;
};

/// One node, which becomes a layer for each direction.
class Recurrence {
public:
  Recurrence(const Call &call, Cell cell)
      : call{call}, cell{std::move(cell)}, direction{call.text("direction", "forward")},
        directions{direction == "bidirectional" ? 2 : 1},
        is_batch_first{call.integer("layout", 0) == 1}, x{batch_first(as_flow(call.input(0)))} {
    const Term &recurrent = call.constant(2, "recurrent weights");
    units = recurrent.rank() == 3 ? recurrent.dims[2] : 0;
    if (units == 0 || call.integer("hidden_size", units) != units)
      fail("hidden_size does not fit recurrent weights of {}", text_of(recurrent.dims));
    if (call.has(7) && uniform_value(call.input(7)) != 0)
      fail("peepholes are not supported");
    if (x.batch && x.batch->axis != 0)
      throw MixesSamples{};
    if (x.sample_dims()[0] != 1)
      fail("it takes one sequence of each sample, not {}", x.sample_dims()[0]);
    if (call.has(4) && uniform_value(call.input(4)) != static_cast<double>(x.dims[1]))
      fail("sequence_lens must be constant, and the length of the whole sequence");
  }

  Terms outputs() const {
    // Each is [batch, steps or 1, directions, units].
    std::vector<Terms> parts(1 + cell.states);
    for (int64_t index = 0; index < directions; ++index) {
      Outlet outlet = call.network.add(layer(index), {1, x.dims[1], units});
      for (Terms &list : parts) {
        list.push_back(flow(x, {x.dims[0], outlet.sizes[1], 1, units}, outlet));
        outlet = {outlet.layer, {1, 1, units}, outlet.output + 1};
      }
    }
    Terms results{concatenated(parts[0], 2)};
    if (!is_batch_first)
      results[0] = transposed(results[0], {1, 2, 0, 3});
    for (size_t state = 1; state < parts.size(); ++state)
      results.push_back(
          batch_first(reshaped(concatenated(parts[state], 2), {x.dims[0], directions, units})));
    return results;
  }

private:
  /// It is its own inverse.
  Term batch_first(const Term &given) const {
    if (given.rank() != 3)
      fail("it needs three axes, not {}", text_of(given.dims));
    return is_batch_first ? given : transposed(given, {1, 0, 2});
  }

  /// One direction's part of an input of [directions, gates · units, width], as [width, columns].
  Term in_layer_order(const Term &all, int64_t index, int64_t width) const {
    const int64_t gates = std::ssize(cell.gates);
    const Term blocks = sliced(reshaped(all, {directions, gates, units, width}), 0, index, 1);
    return transposed(reshaped(taken(blocks, 1, cell.gates), {gates * units, width}), {1, 0});
  }

  Draft layer(int64_t index) const {
    Draft draft{cell.layer,
                {arranged(x, {1, x.dims[1], x.dims[2]})},
                {{"unit", listed({units})}, {"return_sequences", "true"}}};
    const bool is_reverse = index == 1 || direction == "reverse";
    if (is_reverse)
      draft.settings.push_back({"reverse", "true"});
    if (draft.type == "gru" && call.integer("linear_before_reset", 0) == 0)
      draft.settings.push_back({"reset_after", "false"});
    add_functions(draft, index);
    add_weights(draft, index, is_reverse ? "reverse_" : "");
    add_initial_states(draft, index);
    return draft;
  }

  void add_functions(Draft &draft, int64_t index) const {
    const auto names = call.attribute<std::vector<std::string>>("activations");
    const size_t count = cell.function_keys.size();
    if (names && names->size() != count * directions)
      fail("it needs {} activations, not {}", count * directions, names->size());
    Section chosen;
    for (size_t i = 0; names && i < count; ++i) {
      const std::string name = lower_case((*names)[index * count + i]);
      const Setting *earlier = chosen.find(cell.function_keys[i]);
      if ((name != "relu" && name != "tanh" && name != "sigmoid") ||
          (earlier && earlier->value != name))
        fail("activations = {:.80} is not supported", join(*names, ", "));
      chosen.set(cell.function_keys[i], name);
    }
    draft.settings.insert(draft.settings.end(), chosen.settings.begin(), chosen.settings.end());
  }

  void add_weights(Draft &draft, int64_t index, const std::string &prefix) const {
    draft.weights = {
        {prefix + "weight_ih", in_layer_order(call.constant(1, "weights"), index, x.dims[2])},
        {prefix + "weight_hh", in_layer_order(call.input(2), index, units)}};
    if (!call.has(3))
      return draft.settings.push_back({"disable_bias", "true"});
    const Term biases =
        reshaped(call.constant(3, "bias"), {directions, 2, std::ssize(cell.gates), units});
    for (int64_t half = 0; const char *name : {"bias_ih", "bias_hh"})
      draft.weights.emplace_back(prefix + name,
                                 in_layer_order(sliced(biases, 1, half++, 1), index, 1));
  }

  void add_initial_states(Draft &draft, int64_t index) const {
    const Integers dims{x.dims[0], directions, units};
    Terms states;
    for (size_t input = 5; input < 5 + cell.states; ++input)
      states.push_back(call.has(input) ? batch_first(call.input(input))
                                       : filled(call.network, dims, 0));
    if (std::ranges::all_of(states, [](const Term &state) { return plain_number(state) == 0; }))
      return;
    for (const Term &all : states) {
      if (all.dims != dims)
        fail("an initial state of {} does not fit", text_of(batch_first(all).dims));
      common_batch(std::array{x, all});
      const Term state = sliced(all, 1, index, 1);
      draft.inputs.push_back(state.is_constant()
                                 ? constant_layer(sample_of(state, x.batch), {1, 1, units},
                                                  draft.inputs[0], Copies::ForEachSample)
                                 : arranged(state, {1, 1, units}));
    }
  }

  const Call &call;
  Cell cell;
  std::string direction;
  int64_t directions;
  bool is_batch_first;
  Term x;
  int64_t units;
};

constexpr const char *gate = "recurrent_activation", *act = "hidden_state_activation";

constexpr Operator operators[] = {
    {"GRU", 6,
     "activations direction=forward|reverse|bidirectional hidden_size layout=0|1 "
     "linear_before_reset=0|1",
     [](const Call &call) {
       return Recurrence{call, {"gru", {0, 1, 2}, 1, {gate, act}}}.outputs();
     }},
    {"LSTM", 8,
     "activations direction=forward|reverse|bidirectional hidden_size input_forget=0 layout=0|1",
     [](const Call &call) {
       const Integers gates(lstm_gates.begin(), lstm_gates.end());
       return Recurrence{call, {"lstm", gates, 2, {gate, act, act}}}.outputs();
     }},
    {"RNN", 6, "activations direction=forward|reverse|bidirectional hidden_size layout=0|1",
     [](const Call &call) {
       return Recurrence{call, {"rnn", {0}, 1, {act}}}.outputs();
     }},
};

} // namespace

Operators recurrent_operators() { return operators; }

} // namespace nntrainer::onnx
