#pragma once

#include "nntrainer/formats/gguf.h"

namespace nntrainer::gguf {

// The numbers of the format, shared by its reader and its writer.

constexpr std::string_view magic = "GGUF";
constexpr uint32_t version = 3;
constexpr std::string_view alignment_key = "general.alignment";

/// In the file, the number that marks an array lies amid those of the element types.
constexpr uint32_t array_code = 9;
constexpr size_t element_types = std::variant_size_v<GgufValue> / 2;

/// The number of the element type of GgufValue's alternative `index`.
constexpr uint32_t element_code(size_t index) {
  const auto position = static_cast<uint32_t>(index % element_types);
  return position < array_code ? position : position + 1;
}

/// "uint32", "array of string".
std::string value_type_name(size_t index);

/// What tensor data is aligned to, given the value of `alignment_key` or null.
size_t alignment_from(const GgufValue *value);

/// Both throw, naming the type, if the other side has no match for it.
DataType data_type_of(uint32_t ggml_type);
uint32_t ggml_type_of(DataType type);

} // namespace nntrainer::gguf
