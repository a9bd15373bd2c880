#include "nntrainer/formats/gguf_types.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <bit>

namespace nntrainer::gguf {
namespace {

constexpr std::pair<DataType, uint32_t> ggml_types[] = {
    {DataType::FP32, 0},   {DataType::FP16, 1},  {DataType::Q4_0, 2}, {DataType::Q4_1, 3},
    {DataType::Q5_0, 6},   {DataType::Q5_1, 7},  {DataType::Q8_0, 8}, {DataType::Q4_K, 12},
    {DataType::Q5_K, 13},  {DataType::Q6_K, 14}, {DataType::I32, 26}, {DataType::BF16, 30},
    {DataType::MXFP4, 39},
};

/// By number, for messages. The gaps are types that ggml has withdrawn.
constexpr std::string_view ggml_names[] = {
    "F32",     "F16",   "Q4_0",   "Q4_1",  "",      "",       "Q5_0", "Q5_1",    "Q8_0",
    "Q8_1",    "Q2_K",  "Q3_K",   "Q4_K",  "Q5_K",  "Q6_K",   "Q8_K", "IQ2_XXS", "IQ2_XS",
    "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S", "IQ2_S", "IQ4_XS", "I8",   "I16",     "I32",
    "I64",     "F64",   "IQ1_M",  "BF16",  "",      "",       "",     "TQ1_0",   "TQ2_0",
    "",        "",      "",       "MXFP4", "NVFP4", "Q1_0"};

} // namespace

std::string value_type_name(size_t index) {
  constexpr std::string_view names[element_types] = {"uint8",  "int8",   "uint16",  "int16",
                                                     "uint32", "int32",  "float32", "bool",
                                                     "string", "uint64", "int64",   "float64"};
  return fmt::format("{}{}", index < element_types ? "" : "array of ",
                     names[index % element_types]);
}

size_t alignment_from(const GgufValue *value) {
  if (!value)
    return 32;
  const auto *bytes = std::get_if<uint32_t>(value);
  if (!bytes || *bytes < 8 || !std::has_single_bit(*bytes))
    fail("{} must be a uint32 that is a power of two, and at least 8", alignment_key);
  return *bytes;
}

DataType data_type_of(uint32_t ggml_type) {
  for (const auto &[type, number] : ggml_types)
    if (number == ggml_type)
      return type;
  std::vector<std::string_view> supported;
  for (const auto &[type, number] : ggml_types)
    supported.push_back(ggml_names[number]);
  const bool has_name = ggml_type < std::size(ggml_names) && !ggml_names[ggml_type].empty();
  fail("its type, {}, is not supported; these are: {}",
       has_name ? std::string{ggml_names[ggml_type]} : fmt::format("number {}", ggml_type),
       join(supported, ", "));
}

uint32_t ggml_type_of(DataType type) {
  for (const auto &[candidate, number] : ggml_types)
    if (candidate == type)
      return number;
  fail("GGUF has no type for {}", traits_of(type).name);
}

} // namespace nntrainer::gguf
