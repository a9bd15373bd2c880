#pragma once

#include "nntrainer/layers/weight_options.h"

namespace nntrainer {

/// The base of the options of a norm that ends with y = gamma * u + beta.
struct NormOptions : DecayOptions {
  float epsilon = 0.001f;
  Initializer gamma_initializer = Initializer::Ones;
  Initializer beta_initializer = Initializer::Zeros;

  WeightSpec gamma(const Shape &shape) const {
    return {
        .name = "gamma", .shape = shape, .initializer = gamma_initializer, .decay = weight_decay};
  }

  WeightSpec beta(const Shape &shape) const {
    return {.name = "beta", .shape = shape, .initializer = beta_initializer, .decay = bias_decay};
  }
};

constexpr auto gamma_properties = std::tuple_cat(
    std::tuple{Property{"epsilon", &NormOptions::epsilon, above(0), "ε"},
               Property{"gamma_initializer", &NormOptions::gamma_initializer, "How γ starts"}},
    decay_properties);

constexpr auto norm_properties = std::tuple_cat(
    gamma_properties,
    std::tuple{Property{"beta_initializer", &NormOptions::beta_initializer, "How β starts"}});

/// The input's sizes on `axes`, and 1 elsewhere. Along w alone, that is a plain vector.
inline Shape norm_weight_shape(const Shape &input, std::span<const size_t> axes) {
  if (axes.size() == 1 && axes[0] == 3)
    return {input[3]};
  Shape shape{1, 1, 1, 1};
  for (size_t axis : axes)
    shape[axis] = input[axis];
  return shape;
}

} // namespace nntrainer
