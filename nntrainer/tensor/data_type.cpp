#include "nntrainer/tensor/data_type.h"

namespace nntrainer {

const TypeTraits &traits_of(DataType type) {
  static constexpr TypeTraits table[] = {
      {"fp32", 1, 4},
      {"u8", 1, 1},
      {"i32", 1, 4},
  };
  return table[static_cast<size_t>(type)];
}

size_t bytes_of(DataType type, size_t elements) {
  const TypeTraits &traits = traits_of(type);
  return (traits.block_elements == 1 ? elements : elements / traits.block_elements) *
         traits.block_bytes;
}

} // namespace nntrainer
