#include "test/support/numbers.h"
#include "test/tensor/quantized_support.h"

#include <cmath>
#include <numeric>

namespace nntrainer::test {
namespace {

/// A 16-bit float by its definition.
struct Format {
  ConversionKernels QuantizedKernels::*kernels;
  int fraction_bits, bias;

  unsigned infinity() const { return (2 * bias + 1) << fraction_bits; }

  /// The value of bits without a sign, as if the exponent had no end.
  double magnitude(unsigned bits) const {
    const int exponent = static_cast<int>(bits >> fraction_bits);
    const double fraction = std::ldexp(bits % (1 << fraction_bits), -fraction_bits);
    return exponent ? std::ldexp(1 + fraction, exponent - bias) : std::ldexp(fraction, 1 - bias);
  }

  double value(unsigned bits) const {
    const unsigned rest = bits & 0x7fff;
    const double size = rest < infinity() ? magnitude(rest) : rest == infinity() ? INFINITY : NAN;
    return bits & 0x8000 ? -size : size;
  }
};

constexpr Format formats[] = {{&QuantizedKernels::convert_fp16, 10, 15},
                              {&QuantizedKernels::convert_bf16, 7, 127}};

class Halves : public BackendTest {
protected:
  const ConversionKernels &of(const Format &format) { return kernels().quantized->*format.kernels; }

  std::vector<uint16_t> narrowed(const Format &format, const std::vector<float> &x) {
    std::vector<uint16_t> y(x.size());
    of(format).narrow(x.data(), y.data(), x.size());
    return y;
  }
};

TEST_P(Halves, EveryValueWidensExactly) {
  std::vector<uint16_t> x(1 << 16);
  std::iota(x.begin(), x.end(), 0);
  for (const Format &format : formats) {
    std::vector<double> expected(x.size());
    for (uint16_t bits : x)
      expected[bits] = format.value(bits);
    GuardedBuffer y(x.size());
    of(format).widen(x.data(), y.data(), x.size());
    EXPECT_TRUE(near(y, expected, 0));
    EXPECT_TRUE(std::signbit(y[0x8000]));
  }
}

TEST_P(Halves, NarrowingRoundsToNearestAndTiesToEven) {
  for (const Format &format : formats) {
    std::vector<float> x;
    std::vector<uint16_t> expected;
    const auto add = [&](float value, unsigned bits) {
      x.insert(x.end(), {value, -value});
      expected.push_back(bits);
      expected.push_back(bits | 0x8000);
    };
    for (unsigned bits = 0; bits < format.infinity(); ++bits) {
      const auto tie =
          static_cast<float>((format.magnitude(bits) + format.magnitude(bits + 1)) / 2);
      add(static_cast<float>(format.magnitude(bits)), bits);
      add(std::nextafter(tie, 0.f), bits);
      add(tie, bits + bits % 2);
      add(std::nextafter(tie, INFINITY), bits + 1);
    }
    add(INFINITY, format.infinity());
    EXPECT_TRUE(narrowed(format, x) == expected) << format.fraction_bits << " bits of fraction";
  }
}

TEST_P(Halves, NanStaysNan) {
  // Rounding these as numbers would give infinity and zero.
  const std::vector x{std::bit_cast<float>(0x7f800001u), std::bit_cast<float>(0xffffffffu), NAN};
  for (const Format &format : formats)
    for (uint16_t bits : narrowed(format, x))
      EXPECT_TRUE(std::isnan(format.value(bits))) << bits;
}

TEST_P(Halves, AnyLengthAndAlignmentWorks) {
  for (const Format &format : formats)
    for (size_t n : sizes_around_vector_widths) {
      const GuardedBuffer x{uniform(n, -1, 1, n)};
      const Stored halves{DataType::FP16, {n}};
      GuardedBuffer y(n);
      of(format).narrow(x.data(), halves.tensor.data<uint16_t>(), n);
      of(format).widen(halves.tensor.data<uint16_t>(), y.data(), n);
      // Half a unit in the last place of a number below 1.
      EXPECT_TRUE(near(y, x, std::ldexp(1, -format.fraction_bits - 2))) << "n = " << n;
    }
}

ON_BACKENDS(Halves, quantized_backends());

} // namespace
} // namespace nntrainer::test
