#include "test/support/backends.h"
#include "test/support/definitions.h"

#include <cfloat>

namespace nntrainer::test {
namespace {

using ElementwiseKernel = BackendTest;

TEST_P(ElementwiseKernel, BinaryOpsTakeRunsAndScalarsOnEitherSide) {
  constexpr size_t rows = 2;
  for (size_t op = 0; op <= static_cast<size_t>(BinaryOp::Divide); ++op)
    for (size_t steps = 0; steps < 4; ++steps)
      for (size_t n : sizes_around_vector_widths) {
        const size_t a_step = steps / 2, b_step = steps % 2;
        GuardedBuffer a{uniform(rows * n, -1, 1, 1)}, b{uniform(n, 0.5f, 1, 2)};
        GuardedBuffer y{uniform(rows * n, -1, 1, 3)};
        Row exact;
        for (size_t i = 0; i < rows * n; ++i) {
          const double u = a[i / n * n + i % n * a_step], v = b[i % n * b_step];
          exact.push_back(std::array{u, u + v, u - v, u * v, y[i] + u * v, u / v}[op]);
        }
        kernels().elementwise.binary(static_cast<BinaryOp>(op), {a.data(), n, a_step},
                                     {b.data(), 0, b_step}, {y.data(), n, 1}, rows, n);
        // At most two roundings.
        ASSERT_TRUE(near(y, exact, FLT_EPSILON)) << "op " << op << ", steps " << steps;
      }
}

TEST_P(ElementwiseKernel, TransposesAndLeavesTheGapsBetweenRows) {
  for (size_t rows : {1, 3, 8, 16, 17, 35})
    for (size_t columns : {1, 7, 16, 33}) {
      const size_t x_step = columns + 2, y_step = rows + 1;
      const GuardedBuffer x{uniform(rows * x_step, -1, 1, 1)};
      GuardedBuffer y{columns * y_step};
      kernels().elementwise.transpose(x.data(), x_step, y.data(), y_step, rows, columns);
      Values exact(y.size(), NAN);
      for (size_t i = 0; i < rows * columns; ++i)
        exact[i / rows * y_step + i % rows] = x[i % rows * x_step + i / rows];
      ASSERT_TRUE(near(y, exact, 0)) << rows << " by " << columns;
    }
}

TEST_P(ElementwiseKernel, PowerIsThatOfTheStandardLibrary) {
  for (float exponent : {-2.f, -1.f, 0.f, 0.5f, 1.f, 2.f, 3.f, 7.f, 2.5f})
    for (size_t n : sizes_around_vector_widths) {
      const GuardedBuffer x{uniform(n, -3, 3, 1)};
      GuardedBuffer y{n};
      kernels().elementwise.power(x.data(), exponent, y.data(), n);
      Row exact;
      for (size_t i = 0; i < n; ++i)
        exact.push_back(std::pow(double{x[i]}, exponent));
      // At most two roundings.
      ASSERT_TRUE(near(y, exact, FLT_EPSILON)) << exponent;
    }
}

TEST_P(ElementwiseKernel, DropoutGivesEachElementWhatTheFallbackGivesItAlone) {
  for (size_t n : sizes_around_vector_widths) {
    const GuardedBuffer x{uniform(n, 1, 2, 1)};
    GuardedBuffer y{n};
    constexpr uint64_t key = 0x123456789abcdef;
    kernels().elementwise.dropout(x.data(), {0.5f, key, 11, 3}, y.data(), n);
    for (uint32_t i = 0; i < n; ++i) {
      float alone = 1;
      backend_named("fallback").elementwise.dropout(&alone, {0.5f, key, 11 + 3 * i, 1}, &alone, 1);
      ASSERT_EQ(y[i], alone == 0 ? 0 : 2 * x[i]);
    }
  }
}

TEST_P(ElementwiseKernel, SumsRowsColumnsAndProducts) {
  for (size_t rows : {1, 16, 37})
    for (size_t n : sizes_around_vector_widths) {
      const size_t step = n + 3;
      const GuardedBuffer x{uniform(rows * step, 0, 1, 1)}, other{uniform(n, 0, 1, 2)};
      GuardedBuffer across{rows}, down{n};
      kernels().elementwise.row_sums(x.data(), step, rows, n, across.data());
      kernels().elementwise.column_sums(x.data(), step, rows, n, down.data());

      Row exact_across(rows), exact_down(n);
      double dot = 0;
      for (size_t column = 0; column < n; ++column) {
        dot += double{x[column]} * other[column];
        for (size_t row = 0; row < rows; ++row) {
          exact_across[row] += x[row * step + column];
          exact_down[column] += x[row * step + column];
        }
      }
      // Up to 32 positive terms are added in a row as floats, and their errors mostly cancel.
      constexpr double tolerance = 3 * FLT_EPSILON;
      EXPECT_TRUE(near(across, exact_across, tolerance));
      EXPECT_TRUE(near(down, exact_down, tolerance));
      EXPECT_NEAR(kernels().elementwise.dot(x.data(), other.data(), n), dot, tolerance * dot);
    }
}

ON_EVERY_BACKEND(ElementwiseKernel);

} // namespace
} // namespace nntrainer::test
