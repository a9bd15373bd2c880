#include "nntrainer/models/quantization.h"

#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <cmath>

namespace nntrainer {
namespace {

Description retyped(Description description, DataType type) {
  description.model.set("model_tensor_type", Value<TensorTypes>::print({{type}}));
  description.model.erase("bin_layout");
  for (Section &layer : description.layers)
    if (const Setting *own = layer.find("weight_dtype");
        own && Value<WeightType>::parse(own->value).type != DataType::FP32)
      layer.erase("weight_dtype");
  return description;
}

double relative_error(Cpu &cpu, const Tensor &before, const Tensor &after) {
  const HeldTensor difference = HeldTensor::allocate(before.shape());
  ops::subtract(cpu, after, before, difference.tensor);
  const double error = ops::sum_of_squares(cpu, difference.tensor);
  return error == 0 ? 0 : std::sqrt(error / ops::sum_of_squares(cpu, before));
}

} // namespace

Retyped with_weight_type(Model &model, DataType type) {
  const Snapshot &old = model.snapshot();
  Retyped result{std::make_unique<Model>(retyped(model.description, type), model.environment)};
  result.model->adopt({old.weights, old.class_names, old.column_names});
  result.model->untrained_layer = model.untrained_layer;

  for (size_t index = 0; index < old.weights.size(); ++index) {
    const Weight &weight = model.graph.weights[index];
    const auto floats = [&](Model &of) {
      return in_type(model.cpu, weight, of.snapshot().weights[index], DataType::FP32);
    };
    result.changes.push_back({resting_bytes(weight), relative_error(model.cpu, floats(model).tensor,
                                                                    floats(*result.model).tensor)});
  }
  return result;
}

} // namespace nntrainer
