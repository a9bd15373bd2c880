#include "test/tensor/quantized_support.h"

#include "nntrainer/base/denormals.h"
#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"
#include "nntrainer/tensor/ops/quantize.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace nntrainer {
extern const QuantizedKernels avx_vnni_as_evex;
} // namespace nntrainer

namespace nntrainer::test {
namespace {

/// Aligned for one number, and no more.
size_t guard_of(DataType type) { return type == DataType::FP32 ? 68 : 66; }
constexpr uint8_t guard_byte = 0xff;

/// Where a type has its halves, and the largest number that multiplies them.
struct Scales {
  std::vector<size_t> offsets;
  float largest_level;
};
const std::map<DataType, Scales> scales_of{
    {DataType::FP16, {{0}, 1}},       {DataType::Q8_0, {{0}, 128}},
    {DataType::Q4_0, {{0}, 8}},       {DataType::Q4_1, {{0, 2}, 16}},
    {DataType::Q5_0, {{0}, 16}},      {DataType::Q5_1, {{0, 2}, 32}},
    {DataType::Q4_K, {{0, 2}, 1024}}, {DataType::Q5_K, {{0, 2}, 2048}},
    {DataType::Q6_K, {{208}, 4096}},
};

/// CPUs widen a denormal half exactly even while they flush denormal floats; QEMU 7.2 gives zero.
bool emulator_flushes_halves() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) {
    const FlushDenormals flush;
    float widened;
    asm volatile("vmovd %1, %0; vcvtph2ps %0, %0" : "=x"(widened) : "r"(1));
    return widened == 0;
  }
#endif
  return false;
}

/// Often a denormal for the types of 256 values, as in real files.
uint16_t random_scale(Random &random, float largest_level) {
  static const uint16_t set_bits = emulator_flushes_halves() ? 1 << 10 : 0;
  const uint16_t half = to_half(random.uniform(-1, 1) / largest_level);
  const bool is_denormal = (half & 0x7c00) == 0;
  return is_denormal ? half | set_bits : half;
}

} // namespace

std::vector<const Kernels *> quantized_backends() {
  std::vector backends = tested_backends();
#if defined(__x86_64__)
  if (std::string_view{backends.back()->name}.starts_with("avx512_")) {
    static Kernels stand_in = backend_named("avx2");
    stand_in.name = "avx_vnni_as_evex";
    stand_in.quantized = &avx_vnni_as_evex;
    backends.push_back(&stand_in);
  }
#endif
  return backends;
}

Stored::Stored(DataType type, const Shape &shape)
    : storage(bytes_of(type, shape.elements()) + 2 * guard_of(type), guard_byte),
      tensor{storage.data() + guard_of(type), shape, type} {}

Stored::~Stored() {
  if (storage.empty())
    return;
  const size_t guard = guard_of(tensor.type());
  EXPECT_EQ(std::count(storage.begin(), storage.begin() + guard, guard_byte), guard) << "underrun";
  EXPECT_EQ(std::count(storage.end() - guard, storage.end(), guard_byte), guard) << "overrun";
}

std::vector<uint8_t> Stored::bytes() const {
  const size_t guard = guard_of(tensor.type());
  return {storage.begin() + guard, storage.end() - guard};
}

Stored quantized(Cpu &cpu, DataType type, const Shape &shape, std::vector<float> values) {
  Stored stored{type, shape};
  ops::convert(cpu, {values.data(), shape}, stored.tensor);
  return stored;
}

std::vector<float> dequantized(Cpu &cpu, const Tensor &tensor) {
  std::vector<float> values(tensor.elements(), NAN);
  ops::convert(cpu, tensor, {values.data(), tensor.shape()});
  return values;
}

Stored random_blocks(DataType type, const Shape &shape, uint64_t seed) {
  Stored stored{type, shape};
  Random random{seed};
  const std::span<std::byte> bytes = stored.tensor.bytes();
  for (std::byte &byte : bytes)
    byte = static_cast<std::byte>(random.bits());
  for (size_t at = 0; at < bytes.size(); at += traits_of(type).block_bytes) {
    const auto put = [&](size_t offset, uint16_t bits) {
      std::memcpy(&bytes[at + offset], &bits, 2);
    };
    if (type == DataType::MXFP4)
      bytes[at] = static_cast<std::byte>(121 + random.below(4));
    else if (type == DataType::FP32)
      put(2, std::bit_cast<uint32_t>(random.uniform(-1, 1)) >> 16);
    else if (type == DataType::BF16)
      put(0, std::bit_cast<uint32_t>(random.uniform(-1, 1)) >> 16);
    else
      for (size_t offset : scales_of.at(type).offsets)
        put(offset, random_scale(random, scales_of.at(type).largest_level));
  }
  return stored;
}

} // namespace nntrainer::test
