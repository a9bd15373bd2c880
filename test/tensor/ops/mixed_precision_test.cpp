// Operands that are exact in BF16 must give the results of FP32, whichever products round.

#include "nntrainer/tensor/ops/convolution.h"
#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/reused_matrix.h"
#include "test/support/backends.h"
#include "test/support/numbers.h"

#include <cmath>

namespace nntrainer::test {
namespace {

using ops::Write;

/// Random multiples of 1/16. They are exact in BF16, and all their sums here in FP32.
struct Coarse {
  Coarse(const Shape &shape, uint64_t seed, Layout layout = Layout::planar())
      : values{uniform(shape.elements(), -16, 16, seed)},
        tensor{values.data(), shape, DataType::FP32, layout} {
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = std::round(values[i]) / 16;
  }

  GuardedBuffer values;
  Tensor tensor;
};

class MixedPrecision : public BackendTest {
protected:
  /// `write(cpu, result)` must give the same in both precisions.
  void check(const Shape &shape, Layout layout, FunctionRef<void(Cpu &, const Tensor &)> write) {
    const Coarse exact{shape, 9, layout}, rounded{shape, 9, layout};
    write(cpu, exact.tensor);
    write(mixed, rounded.tensor);
    EXPECT_TRUE(near(rounded.values, exact.values, 0)) << shape.text();
  }

  void check_matmul(size_t m, size_t n, size_t k) {
    for (unsigned way = 0; way < 4; ++way) {
      const Coarse a{way & 1 ? Shape{k, m} : Shape{m, k}, 1},
          b{way & 2 ? Shape{n, k} : Shape{k, n}, 2}, bias{{n}, 3};
      check({m, n}, Layout::planar(), [&](Cpu &on, const Tensor &c) {
        ops::matmul(on, way & 1 ? a.tensor.transposed() : a.tensor,
                    way & 2 ? b.tensor.transposed() : b.tensor, c,
                    {0.5f, Write::Add, bias.tensor, Activation::Relu});
      });
    }
  }

  void check_convolution(size_t channels, size_t filters, size_t groups, size_t taps) {
    const ops::ConvolutionAxis axis{7, 4, taps, 2, 1, taps / 2};
    const ops::Convolution c{channels, filters, groups, axis, axis};
    const Layout last = Layout::channels_last();
    const Coarse x{{3, channels, 7, 7}, 1, last}, y{{3, filters, 4, 4}, 2, last},
        w{{filters, channels / groups, taps, taps}, 3};
    const ops::ConvolutionScratch need = ops::convolution_scratch(cpu, c, 3);
    const Coarse scratch{{need.forward + need.input_gradient + need.filter_gradient}, 4};
    check(y.tensor.shape(), last, [&](Cpu &on, const Tensor &result) {
      ops::convolve(on, c, x.tensor, w.tensor, result, scratch.tensor);
    });
    check(x.tensor.shape(), last, [&](Cpu &on, const Tensor &result) {
      ops::convolve_input_gradient(on, c, y.tensor, w.tensor, result, scratch.tensor);
    });
    check(w.tensor.shape(), Layout::planar(), [&](Cpu &on, const Tensor &result) {
      ops::convolve_filter_gradient(on, c, x.tensor, y.tensor, result, scratch.tensor);
    });
  }

  Cpu mixed{3, GetParam(), true};
};

TEST_P(MixedPrecision, RoundsToNearestAndSumsInFp32) {
  constexpr size_t side = 33;
  const auto a = uniform(side * side, -1, 1, 1), b = uniform(side * side, -1, 1, 2);
  const auto operand = [&](float value) -> double {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return kernels().bf16_gemm.multiply ? std::ldexp(std::nearbyint(256 * fraction), exponent - 8)
                                        : value;
  };
  std::vector<double> expected(side * side);
  for (size_t i = 0; i < side * side; ++i)
    for (size_t k = 0; k < side; ++k)
      expected[i] += operand(a[i / side * side + k]) * operand(b[k * side + i % side]);

  GuardedBuffer left{a}, right{b}, c{side * side};
  ops::matmul(mixed, {left.data(), {side, side}}, {right.data(), {side, side}},
              {c.data(), {side, side}});
  // The roundings of 33 sums. Rounding the operands, or not, makes a thousand times as much.
  EXPECT_TRUE(near(c, expected, 3e-6));
}

TEST_P(MixedPrecision, MatmulCoversOddDepthsEdgesAndBlocks) {
  for (size_t k : {16, 17, 31, 32, 49, 65})
    check_matmul(k + 2, 100 - k, k);
  check_matmul(101, 70, 1101);
  check_matmul(17, 1300, 401);
}

TEST_P(MixedPrecision, ReusedMatrixCoversOddDepthsAndPanels) {
  for (const size_t k : {17, 530})
    for (const bool transposed : {false, true}) {
      const Coarse a{{13, k}, 1}, b{transposed ? Shape{150, k} : Shape{k, 150}, 2};
      check({13, 150}, Layout::planar(), [&](Cpu &on, const Tensor &c) {
        const Coarse memory{ops::ReusedMatrix::storage(on, k, 150), 3};
        ops::ReusedMatrix{on, transposed ? b.tensor.transposed() : b.tensor, memory.tensor}
            .multiply(on, a.tensor, c, Write::Add);
      });
    }
}

TEST_P(MixedPrecision, ConvolutionCoversOddChannelsGroupsAndPiecesOfTaps) {
  check_convolution(18, 70, 1, 3);
  check_convolution(17, 19, 1, 3);
  check_convolution(36, 44, 2, 1);
  check_convolution(330, 334, 1, 2);
}

ON_BACKENDS(MixedPrecision, std::vector{tested_backends().back()});

} // namespace
} // namespace nntrainer::test
