#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace nntrainer {

enum class DataType : uint8_t { FP32, U8, I32 };

/// Elements are stored in blocks; a plain type has blocks of one.
struct TypeTraits {
  std::string_view name;
  size_t block_elements;
  size_t block_bytes;
};

const TypeTraits &traits_of(DataType type);

/// The size of `elements` values, which must be whole blocks.
size_t bytes_of(DataType type, size_t elements);

} // namespace nntrainer
