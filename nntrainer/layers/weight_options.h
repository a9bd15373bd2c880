#pragma once

#include "nntrainer/base/property.h"
#include "nntrainer/layers/weight_spec.h"

namespace nntrainer {

/// The base of the options of a layer with weights that may decay, such as a norm.
struct DecayOptions {
  float weight_decay = 0;
  float bias_decay = 0;
};

constexpr std::tuple decay_properties{
    Property{"weight_decay", &DecayOptions::weight_decay, at_least(0),
             "Adds this times the weight to its gradient"},
    Property{"bias_decay", &DecayOptions::bias_decay, at_least(0), "The same for biases"}};

enum class Regularizer { None, L2Norm };
constexpr auto names_of(Regularizer) { return choices("none", "l2norm"); }

/// The base of the options of a layer with weights and biases.
struct WeightOptions : DecayOptions {
  Initializer weight_initializer = Initializer::XavierUniform;
  Initializer bias_initializer = Initializer::Zeros;
  bool disable_bias = false;
  Regularizer weight_regularizer = Regularizer::None;
  float weight_regularizer_constant = 1;

  WeightSpec weight(std::string name, const Shape &shape) const {
    return {.name = std::move(name),
            .shape = shape,
            .initializer = weight_initializer,
            .l2 = weight_regularizer == Regularizer::L2Norm ? weight_regularizer_constant : 0,
            .decay = weight_decay,
            .use = shape.rank() > 1 ? WeightUse::Floats : WeightUse::Exact};
  }

  WeightSpec bias(std::string name, const Shape &shape) const {
    return {std::move(name), shape, bias_initializer, WeightRole::Trained, 0, bias_decay};
  }
};

constexpr auto weight_properties = std::tuple_cat(
    std::tuple{
        Property{"weight_initializer", &WeightOptions::weight_initializer, "How weights start"},
        Property{"bias_initializer", &WeightOptions::bias_initializer, "How biases start"},
        Property{"disable_bias", &WeightOptions::disable_bias, "Leaves out the biases"},
        Property{"weight_regularizer", &WeightOptions::weight_regularizer,
                 "`l2norm` adds λ·W to the gradient and λ·‖W‖/2 to the reported loss"},
        Property{"weight_regularizer_constant", &WeightOptions::weight_regularizer_constant,
                 at_least(0), "λ"}},
    decay_properties);

} // namespace nntrainer
