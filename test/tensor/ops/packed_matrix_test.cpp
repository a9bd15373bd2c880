#include "nntrainer/tensor/ops/packed_matrix.h"

#include "test/support/errors.h"
#include "test/support/numbers.h"
#include "test/tensor/quantized_support.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nntrainer::test {
namespace {

using enum DataType;
using ops::PackedMatrix;
using ops::Write;

constexpr DataType packed_types[] = {FP32, FP16, BF16, Q8_0, Q4_0, Q4_1,
                                     Q5_0, Q5_1, Q4_K, Q5_K, Q6_K, MXFP4};

/// The next row length that is whole blocks.
size_t length_for(DataType type, size_t k) { return round_up(k, traits_of(type).block_elements); }

/// x as a product with `type` sees it: 127 levels up to the peak of each block.
std::vector<double> rounded_for(DataType type, std::span<const float> x) {
  const size_t block = traits_of(type).block_elements;
  std::vector<double> rounded(x.begin(), x.end());
  for (size_t first = 0; block > 1 && first < x.size(); first += block) {
    const size_t end = std::min(first + block, x.size());
    float peak = 0;
    for (float value : x.subspan(first, end - first))
      peak = std::max(peak, std::abs(value));
    for (size_t e = first; peak > 0 && e < end; ++e)
      rounded[e] = std::nearbyint(x[e] * (127 / peak)) * (peak / 127.);
  }
  return rounded;
}

/// A packed matrix beside the values that it stands for.
struct Weights {
  Weights(Cpu &cpu, const Stored &plain)
      : n{plain.tensor.size(0)}, k{plain.tensor.size(1)}, packed{cpu, plain.tensor},
        values{dequantized(cpu, plain.tensor)} {}

  std::vector<double> forward(std::span<const float> x) const {
    return product(rounded_for(packed.type(), x), {values.begin(), values.end()}, k, n, 1, k);
  }
  std::vector<double> backward(std::span<const float> dy) const {
    if (!is_quantized(packed.type()))
      return exact_backward(dy);
    // The rows of dy and the columns of w, each rounded in blocks of 32.
    std::vector<double> rows, columns;
    for (size_t first = 0; first < dy.size(); first += n)
      std::ranges::copy(rounded_for(Q8_0, dy.subspan(first, n)), std::back_inserter(rows));
    for (size_t c = 0; c < k; ++c) {
      std::vector<float> column(n);
      for (size_t r = 0; r < n; ++r)
        column[r] = values[r * k + c];
      std::ranges::copy(rounded_for(Q8_0, column), std::back_inserter(columns));
    }
    return product(rows, columns, n, k, 1, n);
  }
  std::vector<double> exact_forward(std::span<const float> x) const {
    return product({x.begin(), x.end()}, {values.begin(), values.end()}, k, n, 1, k);
  }
  std::vector<double> exact_backward(std::span<const float> dy) const {
    return product({dy.begin(), dy.end()}, {values.begin(), values.end()}, n, k, k, 1);
  }

  size_t n, k;
  PackedMatrix packed;
  std::vector<float> values;

private:
  static std::vector<double> product(const std::vector<double> &a, const std::vector<double> &b,
                                     size_t depth, size_t columns, size_t depth_step,
                                     size_t column_step) {
    std::vector<double> c(a.size() / depth * columns);
    for (size_t at = 0; at < c.size(); ++at) {
      const double *row = &a[at / columns * depth];
      const double *column = &b[at % columns * column_step];
      double sum = 0;
      for (size_t d = 0; d < depth; ++d)
        sum += row[d] * column[d * depth_step];
      c[at] = sum;
    }
    return c;
  }
};

/// Up to 1,300 terms below 1 are summed in floats, and partial sums reach about 30, where a
/// rounding is 2e-6. One wrong level would show as 2e-3 or so.
constexpr double summing = 5e-5;

class PackedProducts : public BackendTest {
protected:
  Weights weights(DataType type, size_t n, size_t k) {
    return {cpu, random_blocks(type, {n, length_for(type, k)}, n + k)};
  }

  /// Runs `product(in, out, scratch)` on guarded copies, and returns `out`.
  template <class Product>
  std::vector<float> run(Cpu &on, const Weights &w, std::span<const float> in, size_t in_columns,
                         size_t out_columns, std::span<const float> before, Product product) {
    const size_t m = in.size() / in_columns;
    GuardedBuffer input{in}, output(m * out_columns);
    std::ranges::copy(before, output.data());
    GuardedBuffer scratch(ops::packed_matmul_scratch(on, w.packed.type(), m, w.n, w.k) / 4);
    product(Tensor{input.data(), {m, in_columns}}, Tensor{output.data(), {m, out_columns}},
            Tensor{scratch.data(), {scratch.size()}});
    return {output.data(), output.data() + output.size()};
  }

  std::vector<float> forward(Cpu &on, const Weights &w, std::span<const float> x,
                             const ops::MatmulOptions &options = {},
                             std::span<const float> before = {}) {
    return run(on, w, x, w.k, w.n, before,
               [&](const Tensor &in, const Tensor &y, const Tensor &scratch) {
                 ops::matmul(on, in, w.packed, y, scratch, options);
               });
  }

  std::vector<float> backward(const Weights &w, std::span<const float> dy,
                              std::span<const float> before = {}) {
    return run(cpu, w, dy, w.n, w.k, before,
               [&](const Tensor &in, const Tensor &dx, const Tensor &scratch) {
                 ops::matmul_backward(cpu, in, w.packed, dx, scratch,
                                      before.empty() ? Write::Overwrite : Write::Add);
               });
  }
};

TEST_P(PackedProducts, UnpackingGivesTheSameBytes) {
  for (DataType type : packed_types)
    for (size_t n : {1, 32, 67}) {
      const Shape shape{n, length_for(type, 301)};
      const Stored plain = random_blocks(type, shape, n), again{type, shape};
      const PackedMatrix packed{cpu, plain.tensor};
      packed.unpack(cpu, again.tensor);
      EXPECT_TRUE(again.bytes() == plain.bytes()) << traits_of(type).name;
      EXPECT_EQ(packed.bytes(), PackedMatrix::bytes_for(cpu, type, shape));
      EXPECT_EQ(packed.bytes(), plain.bytes().size() / n * round_up(n, 32));
    }
}

TEST_P(PackedProducts, ForwardMatchesItsDefinition) {
  // Single rows, whole tiles and both; a part of a panel and several; one stretch of k and three.
  for (DataType type : packed_types)
    for (auto [m, n, k] : {std::array<size_t, 3>{1, 1, 1},
                           {1, 70, 1091},
                           {3, 17, 65},
                           {24, 32, 32},
                           {13, 33, 1091},
                           {0, 3, 1}}) {
      const Weights w = weights(type, n, k);
      const auto x = uniform(m * w.k, -1, 1, 1);
      EXPECT_TRUE(near(forward(cpu, w, x), w.forward(x), summing))
          << traits_of(type).name << ' ' << m << ' ' << n << ' ' << k;
    }
}

TEST_P(PackedProducts, BackwardMatchesItsDefinition) {
  for (DataType type : packed_types)
    for (auto [m, n, k] :
         {std::array<size_t, 3>{1, 1, 1}, {2, 290, 65}, {7, 33, 801}, {13, 1100, 1}, {0, 3, 1}}) {
      const Weights w = weights(type, n, k);
      const auto dy = uniform(m * n, -1, 1, 1);
      EXPECT_TRUE(near(backward(w, dy), w.backward(dy), summing))
          << traits_of(type).name << ' ' << m << ' ' << n << ' ' << k;
    }
}

TEST_P(PackedProducts, ExpandedProductsMatchTheExactOnes) {
  for (DataType type : packed_types)
    for (auto [m, n, k] : {std::array<size_t, 3>{1, 1, 1}, {2, 290, 65}, {7, 33, 801}, {0, 3, 1}}) {
      SCOPED_TRACE(traits_of(type).name);
      const Weights w = weights(type, n, k);
      const auto x = uniform(m * w.k, -1, 1, 1), dy = uniform(m * n, -1, 1, 2);
      GuardedBuffer bias{uniform(n, -1, 1, 3)};
      const ops::MatmulOptions options{0.5f, Write::Add, {bias.data(), {n}}, Activation::Relu};
      auto expected = w.exact_forward(x);
      for (size_t at = 0; at < expected.size(); ++at)
        expected[at] = std::max(0.5 * expected[at] + dy[at] + bias[at % n], 0.);
      const auto forward = [&](const Tensor &in, const Tensor &y, const Tensor &scratch) {
        ops::expanded_matmul(cpu, in, w.packed, y, scratch, options);
      };
      const auto backward = [&](const Tensor &in, const Tensor &dx, const Tensor &scratch) {
        ops::expanded_matmul_backward(cpu, in, w.packed, dx, scratch);
      };
      EXPECT_TRUE(near(run(cpu, w, x, w.k, n, dy, forward), expected, summing));
      EXPECT_TRUE(near(run(cpu, w, dy, n, w.k, {}, backward), w.exact_backward(dy), summing));
    }
}

TEST_P(PackedProducts, RoundingMovesTheBackwardProductByUnderOnePercent) {
  for (DataType type : {Q4_0, Q6_K}) {
    const Weights w = weights(type, 200, 64);
    const auto dy = uniform(3 * w.n, -1, 1, 1), dx = backward(w, dy);
    double error = 0, norm = 0;
    for (size_t at = 0; const double exact : w.exact_backward(dy)) {
      error = std::hypot(error, dx[at++] - exact);
      norm = std::hypot(norm, exact);
    }
    EXPECT_LT(error, 0.01 * norm);
  }
}

TEST_P(PackedProducts, LargestLevelsOverflowNoIntegerSum) {
  for (DataType type : packed_types)
    for (int fill : {0xff, 0x80, 0x7f, 0x77}) {
      if (traits_of(type).block_elements == 1)
        continue;
      // Every byte is `fill`, but for the scales at the start of a block or, in Q6_K, its end.
      Stored plain = random_blocks(type, {1, 256}, 1);
      const size_t size = traits_of(type).block_bytes;
      const bool has_two = type == Q4_1 || type == Q5_1 || type == Q4_K || type == Q5_K;
      const size_t scales = type == MXFP4 ? 1 : has_two ? 4 : 2;
      for (size_t at = 0; at < plain.bytes().size(); at += size)
        std::memset(plain.tensor.data<char>() + at + (type == Q6_K ? 0 : scales), fill,
                    size - scales);
      const Weights w{cpu, plain};
      for (float sign : {1.f, -1.f}) {
        const std::vector x(13 * w.k, sign);
        EXPECT_TRUE(near(forward(cpu, w, x), w.forward(x), summing)) << traits_of(type).name;
      }
    }
}

TEST_P(PackedProducts, RowsDependNeitherOnEachOtherNorOnThreads) {
  Cpu alone{1, GetParam()};
  for (DataType type : packed_types) {
    const Weights w = weights(type, 35, 600);
    const auto x = uniform(25 * w.k, -1, 1, 1);
    std::vector<float> one_by_one;
    for (size_t i = 0; i < 25; ++i)
      std::ranges::copy(forward(alone, w, {&x[i * w.k], w.k}), std::back_inserter(one_by_one));
    EXPECT_TRUE(near(forward(cpu, w, x), one_by_one, 0)) << traits_of(type).name;
  }
}

TEST_P(PackedProducts, ManyRowsGoInBatches) {
  for (DataType type : {Q4_0, FP16}) {
    const Weights w = weights(type, 97, 5);
    const auto x = uniform(601 * w.k, -1, 1, 1);
    EXPECT_TRUE(near(forward(cpu, w, x), w.forward(x), summing)) << traits_of(type).name;
    const auto dy = uniform(601 * w.n, -1, 1, 2);
    EXPECT_TRUE(near(backward(w, dy), w.backward(dy), summing)) << traits_of(type).name;
  }
}

TEST_P(PackedProducts, ScalesAddsAndActivates) {
  const Weights w = weights(Q4_0, 45, 64);
  const auto x = uniform(7 * w.k, -1, 1, 1), y = uniform(7 * w.n, -1, 1, 2);
  GuardedBuffer bias{uniform(w.n, -1, 1, 3)};
  auto expected = w.forward(x);
  for (size_t at = 0; at < expected.size(); ++at)
    expected[at] = std::tanh(0.25 * expected[at] + y[at] + bias[at % w.n]);
  const ops::MatmulOptions options{0.25f, Write::Add, {bias.data(), {w.n}}, Activation::Tanh};
  EXPECT_TRUE(near(forward(cpu, w, x, options, y), expected, summing));

  expected = w.backward(y);
  std::ranges::transform(expected, x, expected.begin(), std::plus{});
  EXPECT_TRUE(near(backward(w, y, x), expected, summing));
}

TEST_P(PackedProducts, RowsMayHaveGapsBetweenThem) {
  for (DataType type : {Q8_0, BF16}) {
    const Weights w = weights(type, 5, 32);
    auto x = uniform(size_t{9} * 40, -1, 1, 1);
    std::vector<float> y(size_t{9} * 8, 7), packed_x, scratch(1 << 14);
    for (size_t i = 0; i < 9; ++i)
      packed_x.insert(packed_x.end(), &x[40 * i + 3], &x[40 * i + 35]);
    ops::matmul(cpu, Tensor{x.data(), {9, 40}}.slice(1, 3, 32), w.packed,
                Tensor{y.data(), {9, 8}}.slice(1, 0, 5), {scratch.data(), {scratch.size()}});
    const auto expected = forward(cpu, w, packed_x);
    for (size_t at = 0; at < y.size(); ++at)
      EXPECT_EQ(y[at], at % 8 < 5 ? expected[at / 8 * 5 + at % 8] : 7);
  }
}

TEST_P(PackedProducts, NanAndInfinitySpoilTheirOwnRowOnly) {
  for (DataType type : packed_types) {
    const Weights w = weights(type, 3, 256);
    auto x = uniform(13 * w.k, -1, 1, 1);
    x[1 * w.k + 40] = NAN;
    x[2 * w.k + 255] = INFINITY;
    std::fill_n(&x[3 * w.k], w.k, 0.f);
    std::fill_n(&x[4 * w.k], w.k, 1e-37f);
    x[5 * w.k] = 1e30f;
    const auto y = forward(cpu, w, x);
    for (size_t at = 0; at < y.size(); ++at)
      EXPECT_EQ(std::isfinite(y[at]), at / 3 != 1 && at / 3 != 2) << traits_of(type).name << at;
    EXPECT_EQ(y[9], 0);
  }
}

TEST_P(PackedProducts, InputIsRoundedToTheBytesOfTheFallback) {
  const Cpu fallback{1, runnable_backends().front()};
  auto x = uniform(512, -1, 1, 1);
  std::ranges::copy(std::array{127.f, 0.5f, 1.5f, -2.5f}, x.begin());
  // Q8_0 is left out because its starting sums follow the instruction's signedness.
  for (DataType type : {Q4_0, Q5_1, Q4_K, Q6_K}) {
    const auto bytes_on = [&](const Cpu &on) {
      const PanelKernels &panels = ops::panel_kernels(on, type);
      std::vector<std::byte> bytes(512 / traits_of(type).block_elements * panels.input_bytes);
      panels.quantize_input(x.data(), x.size(), bytes.data());
      return bytes;
    };
    EXPECT_TRUE(bytes_on(cpu) == bytes_on(fallback)) << traits_of(type).name;
  }
}

ON_BACKENDS(PackedProducts, quantized_backends());

TEST(PackedMatrix, RefusesWhatItCannotHold) {
  Cpu cpu{1};
  std::vector<float> memory(1024);
  const auto packing = [&](const Tensor &weight) {
    return [=, &cpu] { PackedMatrix(cpu, weight).bytes(); };
  };
  EXPECT_TRUE(PackedMatrix::can_hold(MXFP4));
  EXPECT_FALSE(PackedMatrix::can_hold(Q8_K));
  EXPECT_TRUE(fails_with(packing({memory.data(), {2, 32}, I32}), {"i32 is no type for packed"}));
  EXPECT_TRUE(fails_with(packing({memory.data(), {2, 2, 32}, Q4_0}), {"two axes", "2:2:32"}));
  EXPECT_TRUE(fails_with(packing({memory.data(), {8, 96}, Q4_K}), {"rows of 96", "q4_k"}));
  EXPECT_TRUE(fails_with(packing(Tensor{memory.data(), {2, 8}, FP16}.transposed()), {"strided"}));
  const PackedMatrix packed{cpu, {memory.data(), {2, 32}, Q4_0}};
  EXPECT_TRUE(packed);
  EXPECT_FALSE(PackedMatrix{});
  EXPECT_TRUE(fails_with(
      [&] {
        packed.unpack(cpu, {memory.data(), {2, 32}, Q8_0});
      },
      {"q4_0 of 2:32 into q8_0 of 2:32"}));
}

TEST(PackedMatrix, ProductsRefuseOperandsThatDoNotFit) {
  Cpu cpu{1};
  std::vector<float> memory(4096);
  const auto floats = [&](const Shape &shape) { return Tensor{memory.data(), shape}; };
  const PackedMatrix w{cpu, {memory.data(), {2, 32}, Q4_0}};
  const Tensor x = floats({3, 32}), y = floats({3, 2}), scratch = floats({4096});
  EXPECT_TRUE(fails_with(
      [&] {
        ops::matmul(cpu, floats({3, 64}), w, y, scratch);
      },
      {"2:32", "3:64"}));
  EXPECT_TRUE(fails_with(
      [&] {
        ops::matmul(cpu, x, w, floats({2, 3}).transposed(), scratch);
      },
      {"contiguous rows"}));
  EXPECT_TRUE(fails_with([&] { ops::matmul(cpu, x, w, y, floats({4})); }, {"scratch, not 16"}));
  EXPECT_TRUE(
      fails_with([&] { ops::matmul(cpu, x, w, y, scratch, {.bias = floats({3})}); }, {"bias"}));
  EXPECT_TRUE(fails_with([&] { ops::matmul_backward(cpu, y, w, x, {}); }, {"scratch, not 0"}));
}

} // namespace
} // namespace nntrainer::test
