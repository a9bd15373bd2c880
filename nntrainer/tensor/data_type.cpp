#include "nntrainer/tensor/data_type.h"

#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"

namespace nntrainer {
namespace {

template <class Block> constexpr TypeTraits blocks_of(std::string_view name) {
  return {name, Block::elements, sizeof(Block)};
}

} // namespace

const TypeTraits &traits_of(DataType type) {
  static constexpr TypeTraits table[] = {
      {"fp32", 1, 4},
      {"u8", 1, 1},
      {"i32", 1, 4},
      {"fp16", 1, 2},
      {"bf16", 1, 2},
      blocks_of<BlockQ8_0>("q8_0"),
      blocks_of<BlockQ4_0>("q4_0"),
      blocks_of<BlockQ4_K>("q4_k"),
      blocks_of<BlockQ6_K>("q6_k"),
      blocks_of<BlockQ8_K>("q8_k"),
      blocks_of<BlockQ4_1>("q4_1"),
      blocks_of<BlockQ5_0>("q5_0"),
      blocks_of<BlockQ5_1>("q5_1"),
      blocks_of<BlockQ5_K>("q5_k"),
      blocks_of<BlockMXFP4>("mxfp4"),
  };
  return table[static_cast<size_t>(type)];
}

size_t bytes_of(DataType type, size_t elements) {
  const TypeTraits &traits = traits_of(type);
  return (traits.block_elements == 1 ? elements : elements / traits.block_elements) *
         traits.block_bytes;
}

} // namespace nntrainer
