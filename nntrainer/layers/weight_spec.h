#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/base/value.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer {

enum class Initializer {
  Zeros,
  Ones,
  LecunUniform,
  LecunNormal,
  XavierUniform,
  XavierNormal,
  HeUniform,
  HeNormal,
  None,
};
constexpr auto names_of(Initializer) {
  return choices("zeros", "ones", "lecun_uniform", "lecun_normal", "xavier_uniform",
                 "xavier_normal", "he_uniform", "he_normal", "none");
}

enum class WeightRole {
  Trained,
  /// Not trained because an adapter trains in its place.
  Adapted,
  /// Has no gradient; the layer itself may change it in a training step, as with moving averages.
  State,
};

struct WeightSpec {
  std::string name;
  /// As files hold it: [in, unit] has two axes.
  Shape shape;
  Initializer initializer = Initializer::Zeros;
  WeightRole role = WeightRole::Trained;
  /// The constant of an L2 regularizer, which adds to the gradient and to the reported loss.
  float l2 = 0;
  /// Adds `decay * w` to the gradient, and nothing to the loss.
  float decay = 0;
};

/// Fills a contiguous weight, with the fan-in and fan-out that its shape implies.
void initialize(const Tensor &weight, Initializer initializer, Random random);

} // namespace nntrainer
