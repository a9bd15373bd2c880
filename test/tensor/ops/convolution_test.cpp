#include "nntrainer/tensor/ops/convolution.h"
#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <cmath>

namespace nntrainer::test {
namespace {

using ops::Convolution;
using ops::ConvolutionAxis;

ConvolutionAxis axis(size_t input, size_t taps, size_t stride = 1, size_t before = 0,
                     size_t after = 0, size_t dilation = 1) {
  const size_t output = (input + before + after - (taps - 1) * dilation - 1) / stride + 1;
  return {input, output, taps, stride, dilation, before};
}

/// Random values, room for a result of the same shape, and that result by the definition.
struct Operand {
  Operand(const Shape &shape, Layout layout, uint64_t seed)
      : values{uniform(shape.elements(), -1, 1, seed)}, computed{shape.elements()},
        exact(shape.elements()), given{values.data(), shape, DataType::FP32, layout},
        result{computed.data(), shape, DataType::FP32, layout} {}

  void apply(const Tensor &scale, const GuardedBuffer &bias, Activation activation) {
    for (size_t i = 0; i < exact.size(); ++i) {
      const double value = exact[i] * (scale ? scale(i % bias.size()) : 1) + bias[i % bias.size()];
      exact[i] = activation == Activation::Relu    ? std::max(value, 0.0)
                 : activation == Activation::Relu6 ? std::clamp(value, 0.0, 6.0)
                                                   : std::tanh(value);
    }
  }

  GuardedBuffer values, computed;
  std::vector<double> exact;
  Tensor given, result;
};

/// Each product of the convolution adds to the output and to both gradients.
void define(const Convolution &c, Operand &x, Operand &w, Operand &y) {
  const size_t channels = c.channels / c.groups, filters = c.filters / c.groups,
               taps = c.rows.taps * c.columns.taps;
  const size_t filter_step = w.given.stride(0), channel_step = w.given.stride(1);
  const float *xs = x.values.data(), *ws = w.values.data(), *ys = y.values.data();
  double *dx = x.exact.data(), *dw = w.exact.data(), *out = y.exact.data();
  for (size_t pixel = 0; pixel < y.exact.size() / c.filters; ++pixel)
    for (size_t tap = 0; tap < taps; ++tap) {
      const size_t line = pixel / c.columns.output, image = line / c.rows.output;
      const size_t i = line % c.rows.output * c.rows.stride +
                       tap / c.columns.taps * c.rows.dilation - c.rows.padding;
      const size_t j = pixel % c.columns.output * c.columns.stride +
                       tap % c.columns.taps * c.columns.dilation - c.columns.padding;
      if (i >= c.rows.input || j >= c.columns.input)
        continue;
      const size_t source = ((image * c.rows.input + i) * c.columns.input + j) * c.channels;
      for (size_t f = 0; f < c.filters; ++f) {
        const size_t at_y = pixel * c.filters + f, first = source + f / filters * channels;
        for (size_t k = 0; k < channels; ++k) {
          const size_t at_w = f * filter_step + k * channel_step + tap;
          out[at_y] += double{xs[first + k]} * ws[at_w];
          dx[first + k] += double{ys[at_y]} * ws[at_w];
          dw[at_w] += double{xs[first + k]} * ys[at_y];
        }
      }
    }
}

class Convolve : public BackendTest {
protected:
  /// With an activation, also a bias, and forward a scale.
  void check(size_t batch, const Convolution &c, Activation activation = Activation::None,
             bool swapped_filter = false) {
    Operand x{{batch, c.channels, c.rows.input, c.columns.input}, Layout::channels_last(), 1};
    Operand y{{batch, c.filters, c.rows.output, c.columns.output}, Layout::channels_last(), 2};
    Operand w{{c.filters, c.channels / c.groups, c.rows.taps, c.columns.taps},
              swapped_filter ? Layout::innermost({0, 2, 3}) : Layout::planar(),
              3};
    SCOPED_TRACE(x.given.shape().text() + " by " + w.given.shape().text() + " to " +
                 y.given.shape().text());
    define(c, x, w, y);

    GuardedBuffer x_bias{uniform(c.channels, -1, 1, 4)}, y_bias{uniform(c.filters, -1, 1, 5)};
    GuardedBuffer y_scale{uniform(c.filters, -1, 1, 6)};
    const auto epilogue = [&](Operand &result, GuardedBuffer &bias,
                              const Tensor &scale = {}) -> ops::ConvolutionEpilogue {
      if (activation == Activation::None)
        return {};
      result.apply(scale, bias, activation);
      return {{bias.data(), {bias.size()}}, activation, scale};
    };
    const ops::ConvolutionScratch need = ops::convolution_scratch(cpu, c, batch);
    GuardedBuffer a{need.forward}, b{need.input_gradient}, d{need.filter_gradient};
    ops::convolve(cpu, c, x.given, w.given, y.result, {a.data(), {a.size()}},
                  epilogue(y, y_bias, {y_scale.data(), {c.filters}}));
    ops::convolve_input_gradient(cpu, c, y.given, w.given, x.result, {b.data(), {b.size()}},
                                 epilogue(x, x_bias));
    ops::convolve_filter_gradient(cpu, c, x.given, y.given, w.result, {d.data(), {d.size()}});

    // A sum of n terms is about √n / 3, and its roundings add up to some tens of ulps of that.
    const auto tolerance = [&](size_t terms) { return error_growth * 1e-6 * std::sqrt(terms); };
    EXPECT_TRUE(near(y.computed, y.exact, tolerance(w.exact.size() / c.filters)));
    EXPECT_TRUE(near(x.computed, x.exact, tolerance(w.exact.size() / c.channels)));
    EXPECT_TRUE(near(w.computed, w.exact, tolerance(y.exact.size() / c.filters)));
  }

  /// Each with each: strides that do and do not share a factor with the dilation, taps that skip
  /// inputs, and windows that lie wholly in the padding.
  void check_windows(size_t channels, size_t filters, size_t groups) {
    const ConvolutionAxis axes[] = {axis(7, 3, 1, 1, 1),     axis(8, 3, 2, 0, 1),
                                    axis(11, 2, 3, 4, 0, 2), axis(9, 4, 2, 3, 2, 2),
                                    axis(5, 1, 2),           axis(2, 2, 5, 3, 4)};
    const Activation activations[] = {Activation::None, Activation::Relu, Activation::Tanh};
    for (size_t turn = 0; const ConvolutionAxis &rows : axes) {
      for (const ConvolutionAxis &columns : axes) {
        check(2, {channels, filters, groups, rows, columns}, activations[turn % 3], turn % 2 == 1);
        ++turn;
      }
      ++turn;
    }
  }

  double error_growth = 1;
};

TEST_P(Convolve, FewChannels) {
  check_windows(1, 5, 1);
  check_windows(3, 2, 1);
  check(3, {1, 32, 1, axis(28, 3, 1, 1, 1), axis(28, 3, 1, 1, 1)}, Activation::Relu);
}

TEST_P(Convolve, ManyChannels) { check_windows(9, 17, 1); }

TEST_P(Convolve, Groups) {
  check_windows(6, 9, 3);
  check(2, {32, 140, 2, axis(5, 3), axis(4, 1)}, Activation::Relu);
}

TEST_P(Convolve, Depthwise) {
  check_windows(19, 19, 19);
  check(3, {64, 64, 64, axis(30, 3, 1, 1, 1), axis(21, 5, 1, 2, 2)}, Activation::Relu);
}

TEST_P(Convolve, DepthwiseRunsOfEveryLength) {
  for (size_t stride : {1, 2})
    for (size_t width = 3; width <= 18; ++width)
      check(1, {19, 19, 19, axis(3, 3, stride, 1, 1), axis(width, 3, stride, 1, 1)});
}

// The sums are long enough to pass 6.
TEST_P(Convolve, EveryMethodAppliesRelu6) {
  check(1, {19, 19, 19, axis(30, 25), axis(30, 25)}, Activation::Relu6);
  check(1, {400, 33, 1, axis(5, 1), axis(7, 1)}, Activation::Relu6);
  check(1, {70, 20, 1, axis(9, 3, 2), axis(9, 3, 2)}, Activation::Relu6);
  error_growth = 4;
  check(1, {64, 16, 1, axis(8, 3), axis(8, 3)}, Activation::Relu6);
}

TEST_P(Convolve, DepthwiseWithSeveralFiltersToAChannel) { check_windows(7, 21, 7); }

TEST_P(Convolve, Pointwise) {
  check(2, {19, 33, 1, axis(5, 1), axis(7, 1)}, Activation::Tanh);
  check(3, {16, 3, 1, axis(40, 1), axis(50, 1)}, Activation::None, true);
  check(2, {5, 4, 1, axis(5, 1, 1, 0, 1), axis(7, 1)});
}

TEST_P(Convolve, CrossesBlocks) {
  check(1, {330, 3, 1, axis(4, 2, 2), axis(5, 2)}, Activation::Relu);
  check(1, {5, 330, 1, axis(4, 3, 2, 1, 1), axis(9, 2)}, Activation::Tanh, true);
  check(1, {50, 270, 1, axis(3, 3), axis(6, 3)}, Activation::Relu);
  check(1, {1, 2, 1, axis(1, 1), axis(1500, 700, 1, 699)});
  check(5, {8, 9, 1, axis(29, 3, 2), axis(30, 2, 2)}, Activation::Relu);
}

TEST_P(Convolve, Winograd) {
  error_growth = 4; // the transforms add and subtract terms larger than the result
  check(1, {16, 16, 1, axis(5, 3), axis(4, 3, 1, 1, 1)}, Activation::Relu);
  check(2, {16, 32, 1, axis(7, 3, 1, 0, 2), axis(3, 3, 1, 7, 3)}, Activation::Tanh, true);
  check(1, {48, 80, 1, axis(6, 3, 1, 1, 1), axis(5, 3, 1, 1, 1)}, Activation::Relu);
  check(35, {80, 48, 1, axis(3, 3, 1, 1, 1), axis(3, 3, 1, 1, 1)}, Activation::Relu, true);
  check(7, {16, 16, 1, axis(14, 3, 1, 1, 1), axis(14, 3, 1, 1, 1)});
  check(1, {96, 64, 1, axis(4, 3, 1, 1, 1), axis(4, 3, 1, 1, 1)});
}

TEST_P(Convolve, RefusesOperandsThatDoNotFit) {
  const Convolution c{2, 3, 1, axis(4, 2), axis(4, 2)};
  const Operand x{{1, 2, 4, 4}, Layout::channels_last(), 1},
      y{{1, 3, 3, 3}, Layout::channels_last(), 2};
  const Operand w{{3, 2, 2, 2}, Layout::planar(), 3}, planar{{1, 2, 4, 4}, Layout::planar(), 4};
  EXPECT_TRUE(fails_with([&] { ops::convolve(cpu, c, planar.given, w.given, y.result, {}); },
                         {"channels-last", "1:2:4:4"}));
  EXPECT_TRUE(fails_with([&] { ops::convolve(cpu, c, x.given, x.given, y.result, {}); },
                         {"filter of 3:2:2:2"}));
  EXPECT_TRUE(
      fails_with([&] { ops::convolve(cpu, c, x.given, w.given, y.result, {}); }, {"scratch"}));
}

ON_EVERY_BACKEND(Convolve);

} // namespace
} // namespace nntrainer::test
