#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace nntrainer {

/// The quantised types are ggml's, byte for byte. No weight is of Q8_K, which only `convert`
/// takes, and the types after it can be read but not written.
enum class DataType : uint8_t {
  FP32,
  U8,
  I32,
  FP16,
  BF16,
  Q8_0,
  Q4_0,
  Q4_K,
  Q6_K,
  Q8_K,
  Q4_1,
  Q5_0,
  Q5_1,
  Q5_K,
  MXFP4,
};

/// Elements are stored in blocks; a plain type has blocks of one.
struct TypeTraits {
  std::string_view name;
  size_t block_elements;
  size_t block_bytes;
};

const TypeTraits &traits_of(DataType type);

inline bool is_quantized(DataType type) { return traits_of(type).block_elements > 1; }

/// The size of `elements` values, which must be whole blocks.
size_t bytes_of(DataType type, size_t elements);

} // namespace nntrainer
