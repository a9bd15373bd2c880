#include "nntrainer/tensor/ops/quantize.h"

#include "nntrainer/base/random.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"
#include "test/tensor/quantized_support.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace nntrainer::test {
namespace {

using enum DataType;

constexpr DataType narrow_types[] = {FP16, BF16, Q8_0, Q4_0, Q4_K, Q6_K, Q8_K};

class Quantize : public testing::Test {
protected:
  std::vector<float> round_trip(DataType type, const std::vector<float> &x) {
    return dequantized(cpu, quantized(cpu, type, {x.size()}, x).tensor);
  }

  /// The values of one block that is zero but for the given bytes.
  std::vector<float> block_of(DataType type, std::initializer_list<std::pair<size_t, int>> set) {
    std::vector<uint8_t> bytes(traits_of(type).block_bytes);
    for (auto [offset, byte] : set)
      bytes[offset] = byte;
    return dequantized(cpu, {bytes.data(), {traits_of(type).block_elements}, type});
  }

  Cpu cpu{3};
};

TEST_F(Quantize, BlocksHaveTheSizesOfGgml) {
  for (auto [type, bytes] : {std::pair{FP16, 512},
                             {BF16, 512},
                             {Q8_0, 272},
                             {Q4_0, 144},
                             {Q4_K, 144},
                             {Q6_K, 210},
                             {Q8_K, 292},
                             {Q4_1, 160},
                             {Q5_0, 176},
                             {Q5_1, 192},
                             {Q5_K, 176},
                             {MXFP4, 136}})
    EXPECT_EQ(bytes_of(type, 256), bytes) << traits_of(type).name;
  EXPECT_EQ(traits_of(Q4_K).name, "q4_k");
  EXPECT_EQ(traits_of(MXFP4).name, "mxfp4");
}

// The upper bytes of the halves 0.5 and 2.
constexpr int half = 0x38, two = 0x40;

TEST_F(Quantize, BlocksOf32DecodeToWorkedValues) {
  const auto elements_3_and_19 = [&](DataType type,
                                     std::initializer_list<std::pair<size_t, int>> set) {
    const auto y = block_of(type, set);
    return std::pair{y[3], y[19]};
  };
  EXPECT_EQ(elements_3_and_19(Q8_0, {{1, half}, {5, 0x80}, {21, 7}}), std::pair(-64.f, 3.5f));
  EXPECT_EQ(elements_3_and_19(Q4_0, {{1, half}, {5, 0xf1}}), std::pair(-3.5f, 3.5f));
  EXPECT_EQ(elements_3_and_19(Q4_1, {{1, half}, {3, two}, {7, 0xf1}}), std::pair(2.5f, 9.5f));
  EXPECT_EQ(elements_3_and_19(Q5_0, {{1, half}, {4, 8}, {9, 0xf1}}), std::pair(-7.5f, 7.5f));
  EXPECT_EQ(elements_3_and_19(Q5_1, {{1, half}, {3, two}, {4, 8}, {11, 0xf1}}),
            std::pair(10.5f, 9.5f));
  EXPECT_EQ(elements_3_and_19(MXFP4, {{0, 129}, {4, 0xf3}}), std::pair(6.f, -24.f));
}

TEST_F(Quantize, BlocksOf256DecodeToWorkedValues) {
  // Element 163 is the fourth of group 5, whose factor is 0x23 and whose min is 0x14.
  EXPECT_EQ(
      block_of(Q4_K, {{1, half}, {3, two}, {5, 0x80}, {9, 0x40}, {13, 0x43}, {83, 0x90}})[163],
      0.5f * 35 * 9 - 2 * 20);
  EXPECT_EQ(
      block_of(
          Q5_K,
          {{1, half}, {3, two}, {5, 0x80}, {9, 0x40}, {13, 0x43}, {19, 0x20}, {115, 0x90}})[163],
      0.5f * 35 * 25 - 2 * 20);
  // Element 227 is 128 + 3 * 32 + 3, in group 14.
  EXPECT_EQ(block_of(Q6_K, {{99, 0x90}, {163, 0xc0}, {206, -3}, {209, half}})[227],
            0.5f * -3 * (57 - 32));
}

TEST_F(Quantize, RoundsAsGgmlDoes) {
  std::vector<float> x(32);
  std::ranges::copy(std::array{2.5f, -2.5f, 127.f, -127.f}, x.begin());
  // Q8_0 rounds ties away from zero.
  EXPECT_TRUE(
      near(std::span{round_trip(Q8_0, x).data(), 4}, std::array{3.f, -3.f, 127.f, -127.f}, 0));
  // Q4_0 gives the first peak level -8, so its opposite is cut to 7; ties go to the higher level.
  std::ranges::copy(std::array{2.5f, -2.5f, 8.f, -8.f}, x.begin());
  EXPECT_TRUE(near(std::span{round_trip(Q4_0, x).data(), 4}, std::array{2.f, -3.f, 8.f, -7.f}, 0));
}

TEST_F(Quantize, ErrorOnNormalValuesIsThatOfGgml) {
  Random random{1};
  std::vector<float> x(1 << 16);
  std::ranges::generate(x, [&] { return random.normal(); });
  // The root mean square errors of ggml's quantisers on such values, with up to 1% for the sample.
  for (auto [type, limit] : {std::pair{Q8_0, 0.00541},
                             {Q4_0, 0.0868},
                             {Q4_K, 0.0721},
                             {Q6_K, 0.0179},
                             {Q8_K, 0.00703}}) {
    const auto y = round_trip(type, x);
    const double squares = std::inner_product(x.begin(), x.end(), y.begin(), 0., std::plus{},
                                              [](double a, double b) { return (a - b) * (a - b); });
    EXPECT_LT(std::sqrt(squares / x.size()), limit) << traits_of(type).name;
  }
}

TEST_F(Quantize, FlatTinyAndOneSidedBlocksSurvive) {
  for (DataType type : narrow_types) {
    SCOPED_TRACE(traits_of(type).name);
    for (float value : {0.f, 1e-42f, 1e-37f, -1e-20f, 1e-14f}) {
      const std::vector x(256, value);
      EXPECT_TRUE(near(round_trip(type, x), x, std::abs(value)));
    }
    for (float value : {3.f, -3.f, 6e4f}) {
      const std::vector x(256, value);
      // The scale is a half; BF16 has 8 bits.
      EXPECT_TRUE(near(round_trip(type, x), x, 1. / 256));
    }
    for (float side : {-2.f, 1.f}) {
      const auto x = uniform(256, side, side + 1, 1);
      // A little over half of the coarsest step, which is 2 / 8.
      EXPECT_TRUE(near(round_trip(type, x), x, 0.13));
    }
  }
}

TEST_F(Quantize, Q8KHoldsTheSumsOfItsLevels) {
  const auto bytes = quantized(cpu, Q8_K, {256}, uniform(256, -1, 1, 1)).bytes();
  for (size_t group = 0; group < 16; ++group) {
    int16_t sum = 0;
    std::memcpy(&sum, &bytes[260 + 2 * group], 2);
    const auto *levels = reinterpret_cast<const int8_t *>(&bytes[4 + 16 * group]);
    EXPECT_EQ(sum, std::accumulate(levels, levels + 16, 0));
  }
}

TEST_F(Quantize, BytesDoNotDependOnBackendOrThreads) {
  const Shape shape{35, 512};
  const auto x = uniform(shape.elements(), -1, 1, 1);
  for (DataType type : narrow_types) {
    const auto expected = quantized(cpu, type, shape, x).bytes();
    for (const Kernels *backend : quantized_backends()) {
      Cpu other{1, backend};
      EXPECT_TRUE(quantized(other, type, shape, x).bytes() == expected) << backend->name;
    }
  }
}

TEST_F(Quantize, RefusesValuesThatTheTypeCannotHold) {
  const auto with = [&](DataType type, float value) {
    return [=, this] {
      auto x = uniform(40 * 256, -1, 1, 1);
      x[9000] = value;
      quantized(cpu, type, {40, 256}, x);
    };
  };
  for (DataType type : narrow_types) {
    const std::string_view name = traits_of(type).name;
    EXPECT_TRUE(fails_with(with(type, NAN), {"element 9000 is NaN", name}));
    EXPECT_TRUE(fails_with(with(type, -INFINITY), {"element 9000 is infinite", name}));
    if (type != Q8_K) {
      EXPECT_TRUE(fails_with(with(type, 3.4e38f), {"element 9000", "too large", name}));
    }
  }
  for (auto [type, fits, too_large] : {std::tuple{FP16, 65519.f, 65520.f},
                                       {Q8_0, 8.3e6f, 8.4e6f},
                                       {Q4_0, 5.2e5f, 5.3e5f},
                                       {Q4_K, 5e7f, 7e7f},
                                       {Q4_K, -4e6f, -5e6f},
                                       {Q6_K, 2.5e8f, 2.9e8f}}) {
    EXPECT_NO_THROW(with(type, fits)()) << traits_of(type).name;
    EXPECT_TRUE(fails_with(with(type, too_large), {"too large", traits_of(type).name}));
  }
}

TEST_F(Quantize, RefusesTensorsThatDoNotMatch) {
  std::vector<float> memory(1024);
  const Tensor floats{memory.data(), {2, 64}};
  const auto to = [&](const Tensor &from, DataType type, const Shape &shape) {
    return [=, this, &memory] { ops::convert(cpu, from, {memory.data() + 512, shape, type}); };
  };
  EXPECT_TRUE(fails_with(to(floats, Q5_0, {2, 64}), {"cannot convert fp32 to q5_0", "q4_0"}));
  EXPECT_TRUE(fails_with(to(floats, I32, {2, 64}), {"cannot convert fp32 to i32"}));
  EXPECT_TRUE(fails_with(to({memory.data(), {2, 64}, FP16}, Q4_0, {2, 64}), {"fp16 to q4_0"}));
  EXPECT_TRUE(fails_with(to(floats, Q4_0, {4, 32}), {"2:64 to 4:32"}));
  EXPECT_TRUE(fails_with(to(floats.transposed(), FP16, {64, 2}), {"contiguous"}));
  EXPECT_TRUE(
      fails_with(to({memory.data(), {4, 64}}, Q6_K, {4, 64}), {"rows of 64", "q8_0 would fit"}));
}

TEST_F(Quantize, Fp32IsCopied) {
  const auto x = uniform(9000, -1, 1, 1);
  std::vector<float> source = x;
  EXPECT_EQ(dequantized(cpu, {source.data(), {9000}}), x);
}

TEST_F(Quantize, RowsThatAreNotWholeBlocksFallBackToAFinerType) {
  EXPECT_EQ(ops::type_that_fits(Q6_K, 1024), Q6_K);
  EXPECT_EQ(ops::type_that_fits(Q6_K, 896), Q8_0);
  EXPECT_EQ(ops::type_that_fits(Q4_K, 576), Q8_0);
  EXPECT_EQ(ops::type_that_fits(Q4_0, 576), Q4_0);
  EXPECT_EQ(ops::type_that_fits(Q4_0, 172), FP16);
  EXPECT_EQ(ops::type_that_fits(BF16, 7), BF16);
}

TEST_F(Quantize, KnowsWhichTypesWeightsCanBeWrittenIn) {
  for (DataType type : {FP32, FP16, BF16, Q8_0, Q4_0, Q4_K, Q6_K})
    EXPECT_TRUE(ops::can_quantize_to(type)) << traits_of(type).name;
  for (DataType type : {U8, I32, Q8_K, Q4_1, Q5_0, Q5_1, Q5_K, MXFP4})
    EXPECT_FALSE(ops::can_quantize_to(type)) << traits_of(type).name;
}

} // namespace
} // namespace nntrainer::test
