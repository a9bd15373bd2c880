#pragma once

#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/activation.h"

namespace nntrainer {

/// The options of all recurrent layers; each offers the properties that apply to it.
struct RecurrentOptions : WeightOptions {
  size_t unit = 0;
  Activation hidden_state_activation = Activation::Tanh;
  Activation recurrent_activation = Activation::Sigmoid;
  bool integrate_bias = false;
  float dropout_rate = 0;
  bool reset_after = true;
  bool return_sequences = false;
  bool bidirectional = false;
  bool reverse = false;
  std::optional<size_t> max_timestep;
};

constexpr Property gate_property{"recurrent_activation", &RecurrentOptions::recurrent_activation,
                                 "The function `gate`"};
constexpr Property dropout_property{
    "dropout_rate", &RecurrentOptions::dropout_rate, between(0, 1),
    "Drops from h at each training step, before it is fed back; off up to 0.001"};
constexpr Property reset_after_property{
    "reset_after", &RecurrentOptions::reset_after,
    "true: g = act(x·Wg + b_ih + r⊙(h·Rg + b_hh)); false: g = act(x·Wg + b_ih + (r⊙h)·Rg + b_hh)"};

/// The properties of every recurrent layer, with `own` among them.
template <class... Own> constexpr auto recurrent_properties(const Own &...own) {
  return std::tuple_cat(
      std::tuple{Property{"unit", &RecurrentOptions::unit, required(at_least(1)), "Width of h"},
                 Property{"hidden_state_activation", &RecurrentOptions::hidden_state_activation,
                          "The function `act`"},
                 own...,
                 Property{"integrate_bias", &RecurrentOptions::integrate_bias,
                          "One `bias_h`, which acts as `bias_ih`, replaces the two biases"}},
      weight_properties);
}

} // namespace nntrainer
