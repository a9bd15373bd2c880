#pragma once

#include "nntrainer/base/value.h"
#include "nntrainer/tensor/data_type.h"

namespace nntrainer {

/// A value of `weight_dtype`.
struct WeightType {
  DataType type = DataType::FP32;
  /// nntrainer's QINT4, which becomes Q4_0 as it is read.
  bool is_qint4 = false;
};

template <> struct Value<WeightType> {
  static WeightType parse(std::string_view text, const Rule & = {});
  static std::string print(const WeightType &value);
  static std::string form() { return "fp32, fp16, bf16, q8_0, q6_k, q4_k, q4_0"; }
};

/// A value of `model_tensor_type`, such as Q4_0-FP32. Activations are always computed in FP32;
/// their type says only how a `.bin` file holds some biases and norms.
struct TensorTypes {
  WeightType weights;
  DataType activations = DataType::FP32;
};

template <> struct Value<TensorTypes> {
  static TensorTypes parse(std::string_view text, const Rule & = {});
  static std::string print(const TensorTypes &value);
  static std::string form() { return "weights-activations"; }
};

/// How a `.bin` file arranges 4-bit matrices, which nothing in the file tells.
enum class BinLayout { Q4_0x8, Q4_0x4, Osv32 };
constexpr auto names_of(BinLayout) { return choices("q4_0x8", "q4_0x4", "osv32_isv2"); }

} // namespace nntrainer
