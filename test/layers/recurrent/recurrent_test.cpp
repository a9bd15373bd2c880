#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

constexpr size_t batch = 3, steps = 4, width = 2, unit = 3;
const Shape sequence{batch, 1, steps, width}, input{batch, 1, 1, width}, state{batch, 1, 1, unit};

// Swish, GELU and softplus have derivatives that need their input; softmax works along rows.
const CheckedLayers checked_recurrent{
    {"rnn", "unit=3", {sequence}},
    {"rnn", "unit=3 | return_sequences=true | hidden_state_activation=swish", {sequence}},
    {"rnn", "unit=3 | return_sequences=true | dropout_rate=0.3 | disable_bias=true", {sequence}},
    {"lstm", "unit=3", {sequence}},
    {"lstm", "unit=3 | return_sequences=true | integrate_bias=true | dropout_rate=0.3", {sequence}},
    {"lstm", "unit=3 | bidirectional=true", {sequence}},
    {"lstm", "unit=3 | bidirectional=true | return_sequences=true | dropout_rate=0.3", {sequence}},
    {"lstm", "unit=3 | hidden_state_activation=gelu | recurrent_activation=swish", {sequence}},
    {"lstm", "unit=3 | recurrent_activation=softmax", {sequence}},
    {"gru", "unit=3", {sequence}},
    {"gru", "unit=3 | reset_after=false | return_sequences=true", {sequence}},
    {"gru", "unit=3 | integrate_bias=true | return_sequences=true | dropout_rate=0.3", {sequence}},
    {"gru", "unit=3 | hidden_state_activation=gelu | recurrent_activation=swish", {sequence}},
    {.type = "rnn",
     .properties = "unit=3 | reverse=true",
     .inputs = {sequence, state},
     .outputs_read = 2},
    {.type = "gru",
     .properties = "unit=3 | reverse=true | return_sequences=true",
     .inputs = {sequence, state},
     .outputs_read = 2},
    {.type = "lstm",
     .properties = "unit=3 | return_sequences=true",
     .inputs = {sequence, state, state},
     .outputs_read = 3},
    // Enough samples for each thread to take its own.
    {"lstm", "unit=2 | return_sequences=true | dropout_rate=0.3", {{13, 1, 2, 1}}},
    {"gru", "unit=2", {{13, 1, 2, 1}}},
    {"rnncell", "unit=3 | dropout_rate=0.3", {input, state}},
    {"lstmcell", "unit=3", {input, state, state}},
    {"grucell", "unit=3", {input, state}},
    {"grucell", "unit=3 | reset_after=false | disable_bias=true", {input, state}},
    {"zoneout_lstmcell",
     "unit=3 | max_timestep=2 | timestep=1 | hidden_state_zoneout_rate=0.4 | "
     "cell_state_zoneout_rate=0.6",
     {input, state, state}},
    {"zoneout_lstmcell", "unit=3 | max_timestep=2 | timestep=1 | test=true", {input, state, state}},
};

/// Activations are good to a few ulps, and a result passes through some twenty of them.
constexpr double tolerance = 1e-5;

struct State {
  Row h = Row(unit), c = Row(unit);
};

/// `w` points to weight_ih, weight_hh, bias_ih and bias_hh.
using Definition = State (*)(const Values *w, const Row &x, State);

State rnn_step(const Values *w, const Row &x, State s) {
  const Row a = affine(x, w[0], w[2]), b = affine(s.h, w[1], w[3]);
  for (size_t j = 0; j < unit; ++j)
    s.h[j] = std::tanh(a[j] + b[j]);
  return s;
}

State lstm_step(const Values *w, const Row &x, State s) {
  const Row a = affine(x, w[0], w[2]), b = affine(s.h, w[1], w[3]);
  for (size_t j = 0; j < unit; ++j) {
    const auto gate = [&](size_t k) { return a[k * unit + j] + b[k * unit + j]; };
    s.c[j] = sigmoid(gate(1)) * s.c[j] + sigmoid(gate(0)) * std::tanh(gate(2));
    s.h[j] = sigmoid(gate(3)) * std::tanh(s.c[j]);
  }
  return s;
}

template <bool reset_after> State gru_step(const Values *w, const Row &x, State s) {
  const Row a = affine(x, w[0], w[2]), b = affine(s.h, w[1], w[3]);
  Row r(unit), reset_h(unit);
  for (size_t j = 0; j < unit; ++j) {
    r[j] = sigmoid(a[unit + j] + b[unit + j]);
    reset_h[j] = r[j] * s.h[j];
  }
  const Row b_reset = affine(reset_h, w[1], w[3]);
  for (size_t j = 0, g = 2 * unit; j < unit; ++j, ++g) {
    const double z = sigmoid(a[j] + b[j]);
    s.h[j] = z * s.h[j] + (1 - z) * std::tanh(a[g] + (reset_after ? r[j] * b[g] : b_reset[g]));
  }
  return s;
}

/// h at each row of one sample.
std::vector<Row> run(Definition step, const Values *w, const Values &x, size_t sample,
                     bool reversed = false) {
  std::vector<Row> outputs(steps);
  State s;
  for (size_t t = 0; t < steps; ++t) {
    const size_t row = reversed ? steps - 1 - t : t;
    s = step(w, row_of(x, sample * steps + row, width), s);
    outputs[row] = s.h;
  }
  return outputs;
}

struct Kind {
  std::string type, properties;
  Definition step;
};
const Kind kinds[] = {{"rnn", "unit=3", rnn_step},
                      {"lstm", "unit=3", lstm_step},
                      {"gru", "unit=3", gru_step<true>},
                      {"gru", "unit=3 | reset_after=false", gru_step<false>}};

const Values x_sequence = uniform(sequence.elements(), -1, 1, 1);
const Values x = uniform(input.elements(), -1, 1, 2);
const Values h = uniform(state.elements(), -1, 1, 3), c = uniform(state.elements(), -1, 1, 4);

State step_of_batch(Definition step, const std::vector<Values> &w) {
  State all{{}, {}};
  for (size_t b = 0; b < batch; ++b) {
    const State next =
        step(w.data(), row_of(x, b, width), {row_of(h, b, unit), row_of(c, b, unit)});
    append(all.h, next.h);
    append(all.c, next.c);
  }
  return all;
}

TEST(Recurrent, SequenceLayersMatchTheirDefinitions) {
  for (const Kind &kind : kinds)
    for (const bool every_step : {false, true}) {
      LayerHarness layer{{kind.type,
                          kind.properties + (every_step ? " | return_sequences=true" : ""),
                          {sequence}}};
      const auto w = randomize_weights(layer);
      Row expected;
      for (size_t b = 0; b < batch; ++b)
        for (size_t t = every_step ? 0 : steps - 1; t < steps; ++t)
          append(expected, run(kind.step, w.data(), x_sequence, b)[t]);
      EXPECT_TRUE(near(layer.forward({x_sequence})[0], expected, tolerance))
          << kind.type << " " << kind.properties;
    }
}

TEST(Recurrent, CellLayersMatchTheirDefinitions) {
  for (const Kind &kind : kinds) {
    std::vector<Shape> shapes{input, state, state};
    std::vector<Values> inputs{x, h, c};
    shapes.resize(kind.type == "lstm" ? 3 : 2);
    inputs.resize(shapes.size());
    LayerHarness layer{{kind.type + "cell", kind.properties, shapes}};
    const State expected = step_of_batch(kind.step, randomize_weights(layer));

    const auto outputs = layer.forward(inputs);
    ASSERT_EQ(outputs.size(), inputs.size() - 1);
    for (size_t i = 0; i < outputs.size(); ++i)
      EXPECT_TRUE(near(outputs[i], i == 0 ? expected.h : expected.c, tolerance)) << kind.type;
  }
}

TEST(Recurrent, BidirectionalJoinsBothDirectionsAtTheSameRow) {
  for (const bool every_step : {false, true}) {
    const std::string sequences = every_step ? "true" : "false";
    LayerHarness layer{
        {"lstm", "unit=3 | bidirectional=true | return_sequences=" + sequences, {sequence}}};
    const auto w = randomize_weights(layer);
    Row expected;
    for (size_t b = 0; b < batch; ++b)
      for (size_t t = every_step ? 0 : steps - 1; t < steps; ++t) {
        append(expected, run(lstm_step, w.data(), x_sequence, b)[t]);
        append(expected, run(lstm_step, &w[4], x_sequence, b, true)[t]);
      }
    EXPECT_TRUE(near(layer.forward({x_sequence})[0], expected, tolerance));
  }
}

TEST(Recurrent, WeightsFollowTheBiasOptions) {
  const auto weights = [](const char *type, const char *properties) {
    return weights_text(LayerHarness{{type, properties, {sequence}}});
  };
  EXPECT_EQ(weights("gru", "unit=3"), "weight_ih 2:9, weight_hh 3:9, bias_ih 9, bias_hh 9");
  EXPECT_EQ(weights("rnn", "unit=3 | disable_bias=true"), "weight_ih 2:3, weight_hh 3:3");
  EXPECT_EQ(weights("lstm", "unit=3 | integrate_bias=true | bidirectional=true"),
            "weight_ih 2:12, weight_hh 3:12, bias_h 12, "
            "reverse_weight_ih 2:12, reverse_weight_hh 3:12, reverse_bias_h 12");
}

TEST(Recurrent, DropoutMasksTheStateThatIsFedBackAndOnlyInTraining) {
  // h = x + h with x = 1: a step gives 0 or twice the sum, and the next one goes on from there.
  constexpr size_t length = 40;
  LayerHarness layer{{"rnn",
                      "unit=1 | hidden_state_activation=none | weight_initializer=ones | "
                      "dropout_rate=0.5 | return_sequences=true",
                      {{1, 1, length, 1}}}};
  const Values ones(length, 1), y = layer.forward({ones})[0];
  for (size_t t = 1; t < length; ++t)
    EXPECT_TRUE(y[t] == 0 || y[t] == 2 * (1 + y[t - 1])) << t;
  EXPECT_GT(std::ranges::count(y, 0.f), 8);
  EXPECT_LT(std::ranges::count(y, 0.f), 32);
  EXPECT_EQ(layer.forward({ones}, false)[0].back(), length);
}

TEST(Zoneout, KeepsOldValuesInTrainingAndIsPlainOtherwise) {
  LayerHarness layer{{"zoneout_lstmcell",
                      "unit=3 | max_timestep=1 | timestep=0 | hidden_state_zoneout_rate=1",
                      {input, state, state}}};
  const State plain = step_of_batch(lstm_step, randomize_weights(layer));
  const auto trained = layer.forward({x, h, c}), inferred = layer.forward({x, h, c}, false);
  EXPECT_EQ(trained[0], h);
  EXPECT_TRUE(near(trained[1], plain.c, tolerance));
  EXPECT_TRUE(near(inferred[0], plain.h, tolerance));
  EXPECT_TRUE(near(inferred[1], plain.c, tolerance));
}

TEST(Zoneout, TakesGivenMasksAtItsTimestep) {
  LayerHarness layer{{"zoneout_lstmcell",
                      "unit=3 | max_timestep=2 | timestep=1 | test=true",
                      {input, state, state}}};
  State expected = step_of_batch(lstm_step, randomize_weights(layer));
  Values h_mask(2 * h.size(), 1), c_mask = h_mask;
  h_mask[0] = h_mask[h.size() + 4] = c_mask[c.size() + 7] = 0;
  layer.set_weight(4, h_mask);
  layer.set_weight(5, c_mask);
  expected.h[4] = h[4];
  expected.c[7] = c[7];

  const auto outputs = layer.forward({x, h, c});
  EXPECT_TRUE(near(outputs[0], expected.h, tolerance));
  EXPECT_TRUE(near(outputs[1], expected.c, tolerance));
}

TEST(Recurrent, SaysWhichInputDoesNotFit) {
  const auto make = [](const LayerCase &layer) { return [=] { LayerHarness{layer}; }; };
  EXPECT_TRUE(fails_with(make({"gru", "unit=3", {{1, 2, 4, 2}}}), {"1:T:w", "2:4:2"}));
  EXPECT_TRUE(fails_with(make({"gru", "unit=4", {sequence, state}}), {"1:1:4", "1:1:3"}));
  EXPECT_TRUE(fails_with(make({"lstm", "unit=3", {sequence, state}}), {"3 inputs", "has 2"}));
  EXPECT_TRUE(fails_with(make({"rnncell", "unit=3", {sequence, state}}), {"1:1:w", "1:4:2"}));
  EXPECT_TRUE(fails_with(make({"grucell", "unit=4", {input, state}}), {"1:1:4", "1:1:3"}));
  EXPECT_TRUE(fails_with(make({"lstmcell", "unit=3", {input, state}}), {"3 inputs", "has 2"}));
  EXPECT_TRUE(fails_with(
      make({"zoneout_lstmcell", "unit=3 | max_timestep=2 | timestep=2", {input, state, state}}),
      {"timestep is 2", "below max_timestep"}));
}

} // namespace
} // namespace nntrainer::test
