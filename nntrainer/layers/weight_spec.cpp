#include "nntrainer/layers/weight_spec.h"

#include "nntrainer/tensor/ops/quantize.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

struct Fans {
  float in, out;
};

Fans fans_of(const Shape &weight) {
  const Shape shape = weight.padded_to(4);
  const auto b = static_cast<float>(shape[0]), c = static_cast<float>(shape[1]),
             h = static_cast<float>(shape[2]), w = static_cast<float>(shape[3]);
  if (b > 1 || c > 1)
    return {c * h * w, b * h * w};
  return {h > 1 ? h : w, w};
}

} // namespace

Shape WeightSpec::shape_in(DataType type) const {
  if (type == DataType::FP32)
    return shape;
  return is_transposed_when_narrow() ? Shape{shape[1], shape[0]}
                                     : Shape{shape[0], shape.elements() / shape[0]};
}

DataType WeightSpec::type_for(DataType wanted) const {
  return use == WeightUse::Exact ? DataType::FP32
                                 : ops::type_that_fits(wanted, shape_in(wanted).back());
}

void initialize(const Tensor &weight, Initializer initializer, Random random) {
  const auto uniform = [&](float bound_squared) {
    const float bound = std::sqrt(bound_squared);
    std::ranges::generate(weight.values(), [&] { return random.uniform(-bound, bound); });
  };
  const auto normal = [&](float variance) {
    const float deviation = std::sqrt(variance);
    std::ranges::generate(weight.values(), [&] { return deviation * random.normal(); });
  };
  const auto [in, out] = fans_of(weight.shape());
  switch (initializer) {
  case Initializer::Zeros:
  case Initializer::None:
  case Initializer::Ones:
    std::ranges::fill(weight.values(), initializer == Initializer::Ones ? 1.f : 0.f);
    return;
  case Initializer::LecunUniform:
    return uniform(1 / in);
  case Initializer::LecunNormal:
    return normal(1 / in);
  case Initializer::XavierUniform:
    return uniform(6 / (in + out));
  case Initializer::XavierNormal:
    return normal(2 / (in + out));
  case Initializer::HeUniform:
    return uniform(6 / in);
  case Initializer::HeNormal:
    return normal(2 / in);
  }
}

} // namespace nntrainer
