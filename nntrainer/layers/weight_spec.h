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

/// How a layer reads a weight, which decides what a half-precision or quantised type means for it.
enum class WeightUse {
  /// Always FP32: biases, norms and adapters are small, and sensitive to rounding.
  Exact,
  /// Files hold it narrow, and the layer gets an FP32 copy.
  Floats,
  /// The layer converts the rows that it needs.
  Rows,
  /// An [in, out] matrix that the layer multiplies by: see Step::packed.
  Product,
  /// An [out, in] matrix that the layer multiplies by, and of which others may read rows.
  Table,
};

struct WeightSpec {
  std::string name;
  /// As files hold it in FP32: [in, unit] has two axes.
  Shape shape;
  Initializer initializer = Initializer::Zeros;
  WeightRole role = WeightRole::Trained;
  /// The constant of an L2 regularizer, which adds to the gradient and to the reported loss.
  float l2 = 0;
  /// Adds `decay * w` to the gradient, and nothing to the loss.
  float decay = 0;
  WeightUse use = WeightUse::Exact;
  /// Most tokens do without it, as with an expert's, so it is the first to be streamed.
  bool is_seldom_read = false;

  /// Blocks run along the inputs that one output sums over. So a narrow [in, out] matrix is held
  /// as [out, in], and a narrow filter as one row for each output channel.
  bool is_transposed_when_narrow() const { return shape.rank() == 2 && !is_table(); }
  bool is_table() const { return use == WeightUse::Rows || use == WeightUse::Table; }
  bool is_multiplied() const { return use == WeightUse::Product || use == WeightUse::Table; }
  Shape shape_in(DataType type) const;
  /// `wanted`, unless the weight is exact or its rows are not whole blocks of that.
  DataType type_for(DataType wanted) const;
};

/// Fills a contiguous weight, with the fan-in and fan-out that its shape implies.
void initialize(const Tensor &weight, Initializer initializer, Random random);

} // namespace nntrainer
