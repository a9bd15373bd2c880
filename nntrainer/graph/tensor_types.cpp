#include "nntrainer/graph/tensor_types.h"

namespace nntrainer {

WeightType Value<WeightType>::parse(std::string_view text, const Rule &) {
  using enum DataType;
  std::string name = lower_case(trim(text));
  if (name == "qint4")
    return {Q4_0, true};
  if (name == "f32" || name == "f16") // as GGUF tools spell them
    name = name == "f32" ? "fp32" : "fp16";
  for (DataType type : {FP32, FP16, BF16, Q8_0, Q6_K, Q4_K, Q4_0})
    if (traits_of(type).name == name)
      return {type};
  fail("weights of type {} are not supported; the types are {}", text, form());
}

std::string Value<WeightType>::print(const WeightType &value) {
  return std::string{value.is_qint4 ? "qint4" : traits_of(value.type).name};
}

TensorTypes Value<TensorTypes>::parse(std::string_view text, const Rule &) {
  const auto parts = split(text, '-');
  if (parts.size() != 2)
    fail("expected the types of weights and activations, such as Q4_0-FP32");
  const WeightType weights = Value<WeightType>::parse(parts[0]);
  const std::string activations = lower_case(parts[1]);
  if (activations != "fp32" && activations != "fp16")
    fail("activations of type {} are not supported; the types are fp32, fp16", parts[1]);
  return {weights, activations == "fp32" ? DataType::FP32 : DataType::FP16};
}

std::string Value<TensorTypes>::print(const TensorTypes &value) {
  return fmt::format("{}-{}", Value<WeightType>::print(value.weights),
                     traits_of(value.activations).name);
}

} // namespace nntrainer
