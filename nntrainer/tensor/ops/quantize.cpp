#include "nntrainer/tensor/ops/quantize.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/blocks/codec.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

namespace nntrainer::ops {
namespace {

/// Whole blocks of every type.
constexpr size_t elements_per_task = 8192;

/// Between `n` floats and one type. `encode` is false for values that the type cannot hold.
struct Codec {
  void (*decode)(const QuantizedKernels &, const void *from, float *y, size_t n) = nullptr;
  bool (*encode)(const QuantizedKernels &, const float *x, void *to, size_t n) = nullptr;
};

/// False for NaN, too.
bool all_below(float limit, const float *x, size_t n) {
  return std::all_of(x, x + n, [=](float value) { return std::abs(value) < limit; });
}

template <ConversionKernels QuantizedKernels::*conversion, const float &overflow>
constexpr Codec half_codec{
    [](const QuantizedKernels &kernels, const void *from, float *y, size_t n) {
      (kernels.*conversion).widen(static_cast<const uint16_t *>(from), y, n);
    },
    [](const QuantizedKernels &kernels, const float *x, void *to, size_t n) {
      (kernels.*conversion).narrow(x, static_cast<uint16_t *>(to), n);
      return all_below(overflow, x, n);
    }};

/// The least values that round to infinity.
constexpr float fp16_overflow = 0x1.ffep15f, bf16_overflow = 0x1.ffp127f;

template <class Block>
void decode_blocks(const QuantizedKernels &, const void *from, float *y, size_t n) {
  for (size_t b = 0; b < n / Block::elements; ++b)
    dequantize(static_cast<const Block *>(from)[b], y + b * Block::elements);
}

template <class Block>
bool encode_blocks(const QuantizedKernels &, const float *x, void *to, size_t n) {
  bool fits = all_below(INFINITY, x, n);
  for (size_t b = 0; fits && b < n / Block::elements; ++b)
    fits = quantize(x + b * Block::elements, static_cast<Block *>(to)[b]);
  return fits;
}

Codec codec_of(DataType type) {
  switch (type) {
  case DataType::FP32:
    return {[](const QuantizedKernels &, const void *from, float *y, size_t n) {
      std::memmove(y, from, n * sizeof(float));
    }};
  case DataType::FP16:
    return half_codec<&QuantizedKernels::convert_fp16, fp16_overflow>;
  case DataType::BF16:
    return half_codec<&QuantizedKernels::convert_bf16, bf16_overflow>;
  case DataType::Q8_0:
    return {decode_blocks<BlockQ8_0>, encode_blocks<BlockQ8_0>};
  case DataType::Q4_0:
    return {decode_blocks<BlockQ4_0>, encode_blocks<BlockQ4_0>};
  case DataType::Q4_K:
    return {decode_blocks<BlockQ4_K>, encode_blocks<BlockQ4_K>};
  case DataType::Q6_K:
    return {decode_blocks<BlockQ6_K>, encode_blocks<BlockQ6_K>};
  case DataType::Q8_K:
    return {decode_blocks<BlockQ8_K>, encode_blocks<BlockQ8_K>};
  case DataType::Q4_1:
    return {decode_blocks<BlockQ4_1>};
  case DataType::Q5_0:
    return {decode_blocks<BlockQ5_0>};
  case DataType::Q5_1:
    return {decode_blocks<BlockQ5_1>};
  case DataType::Q5_K:
    return {decode_blocks<BlockQ5_K>};
  case DataType::MXFP4:
    return {decode_blocks<BlockMXFP4>};
  default:
    return {};
  }
}

/// Looks at the whole tensor, so that the message does not depend on which thread failed first.
[[noreturn]] void refuse(std::span<const float> x, std::string_view type) {
  const auto bad = std::ranges::find_if(x, [](float value) { return !std::isfinite(value); });
  if (bad != x.end())
    fail("element {} is {}; only finite values can be converted to {}", bad - x.begin(),
         std::isnan(*bad) ? "NaN" : "infinite", type);
  const auto peak = std::ranges::max_element(x, {}, [](float value) { return std::abs(value); });
  fail("element {} is {}, which is too large for {}; keep this tensor in fp32", peak - x.begin(),
       *peak, type);
}

} // namespace

bool can_quantize_to(DataType type) {
  return type == DataType::FP32 || (type != DataType::Q8_K && codec_of(type).encode);
}

DataType type_that_fits(DataType wanted, size_t row_length) {
  for (DataType type : {wanted, DataType::Q8_0})
    if (row_length % traits_of(type).block_elements == 0)
      return type;
  return DataType::FP16;
}

void convert(Cpu &cpu, const Tensor &from, const Tensor &to) {
  const bool decoding = to.type() == DataType::FP32;
  const Tensor &floats = decoding ? to : from, &coded = decoding ? from : to;
  const TypeTraits &traits = traits_of(coded.type());
  const Codec codec = codec_of(coded.type());
  if (floats.type() != DataType::FP32 || (decoding ? !codec.decode : !codec.encode))
    fail("cannot convert {} to {}; fp32 converts to fp16, bf16, q8_0, q4_0, q4_k and q6_k, and "
         "every float or quantised type converts to fp32",
         traits_of(from.type()).name, traits_of(to.type()).name);
  if (from.shape() != to.shape() || !from.is_contiguous() || !to.is_contiguous())
    fail("cannot convert {} to {}: the tensors must be contiguous and of one shape",
         from.shape().text(), to.shape().text());
  const size_t row_length = coded.rank() ? coded.shape().back() : 1;
  if (row_length % traits.block_elements != 0)
    fail("rows of {} are not whole {} blocks of {}; {} would fit", row_length, traits.name,
         traits.block_elements, traits_of(type_that_fits(coded.type(), row_length)).name);

  const QuantizedKernels &kernels = *cpu.kernels().quantized;
  std::atomic<bool> refused = false;
  cpu.parallel_ranges(floats.elements(), elements_per_task, [&](size_t begin, size_t end) {
    std::byte *blocks = coded.data<std::byte>() + bytes_of(coded.type(), begin);
    if (decoding)
      codec.decode(kernels, blocks, floats.data() + begin, end - begin);
    else if (!refused && !codec.encode(kernels, floats.data() + begin, blocks, end - begin))
      refused = true;
  });
  if (refused)
    refuse(floats.values(), traits.name);
}

void narrow_to_bf16(Cpu &cpu, const Tensor &from, void *to) {
  const auto narrow = cpu.kernels().quantized->convert_bf16.narrow;
  cpu.parallel_ranges(from.elements(), elements_per_task, [&](size_t begin, size_t end) {
    narrow(from.data() + begin, static_cast<uint16_t *>(to) + begin, end - begin);
  });
}

} // namespace nntrainer::ops
