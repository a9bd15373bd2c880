#include "nntrainer/tensor/ops/normalize.h"
#include "test/support/backends.h"
#include "test/support/definitions.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

constexpr float epsilon = 0.01f;

/// Random arguments of a norm of a matrix, room for its results, and their definition.
struct Problem {
  Problem(size_t rows, size_t columns, float centre = 0)
      : n{rows * columns}, columns{columns}, x{uniform(n, centre - 2, centre + 2, 1)},
        dy{uniform(n, -1, 1, 2)}, gamma{uniform(columns, -1, 1, 3)},
        beta{uniform(columns, -1, 1, 4)}, y{n}, dx{n}, d_gamma{columns}, d_beta{columns} {}

  /// Elements of one `family(index)` share their statistics.
  template <class Family> void check(RowScale scale, const Family &family, double tolerance) const {
    struct Sums {
      double count, x, squares, g, gu;
    };
    std::vector<Sums> sums(family(n - 1) + 1);
    const auto each = [&](const auto &visit) {
      for (size_t i = 0; i < n; ++i)
        visit(i, i % columns, sums[family(i)]);
    };
    const auto share = [&](const Sums &s) { return scale == RowScale::Length ? 1 : 1 / s.count; };
    const auto centred = [&](const Sums &s, double sum) {
      return scale == RowScale::Deviation ? sum / s.count : 0;
    };
    const auto divisor = [&](const Sums &s) {
      return std::sqrt(s.squares * share(s) + (scale == RowScale::Length ? 0 : epsilon));
    };

    Row u(n), exact_y(n), exact_dx(n), exact_gamma(columns), exact_beta(columns);
    each([&](size_t i, size_t, Sums &s) { s.count += 1, s.x += x[i]; });
    each([&](size_t i, size_t, Sums &s) {
      s.squares += std::pow(u[i] = x[i] - centred(s, s.x), 2);
    });
    each([&](size_t i, size_t c, Sums &s) {
      u[i] /= divisor(s);
      exact_y[i] = gamma[c] * u[i] + beta[c];
      exact_gamma[c] += dy[i] * u[i];
      exact_beta[c] += dy[i];
      s.g += gamma[c] * dy[i];
      s.gu += gamma[c] * dy[i] * u[i];
    });
    each([&](size_t i, size_t c, Sums &s) {
      exact_dx[i] = (gamma[c] * dy[i] - centred(s, s.g) - u[i] * s.gu * share(s)) / divisor(s);
    });

    EXPECT_TRUE(near(y, exact_y, tolerance));
    EXPECT_TRUE(near(dx, exact_dx, tolerance));
    // The errors of a column's terms add up at random.
    const double summed =
        tolerance * std::sqrt(static_cast<double>(n) / static_cast<double>(columns));
    EXPECT_TRUE(near(d_gamma, exact_gamma, summed));
    EXPECT_TRUE(near(d_beta, exact_beta, summed));
  }

  ops::NormGradients gradients(const Shape &shape) {
    return {{dx.data(), shape}, {d_gamma.data(), {columns}}, {d_beta.data(), {columns}}};
  }

  size_t n, columns;
  GuardedBuffer x, dy, gamma, beta, y, dx, d_gamma, d_beta;
};

/// A dozen roundings of values near 1, magnified by a small deviation.
constexpr double tolerance = 3e-6;

void run_columns(Cpu &cpu, Problem &p, const Shape &sets, size_t group,
                 Activation activation = Activation::None) {
  const Shape statistics{sets[0], sets[2]}, scratch_shape = ops::column_norm_scratch(sets);
  GuardedBuffer mean{statistics.elements()}, variance{statistics.elements()},
      memory{scratch_shape.elements()};
  const ops::ColumnNorm norm{group,
                             epsilon,
                             {mean.data(), statistics},
                             {variance.data(), statistics},
                             {p.gamma.data(), {sets[2]}},
                             {p.beta.data(), {sets[2]}}};
  const Tensor x{p.x.data(), sets}, scratch{memory.data(), scratch_shape};
  ops::measure_columns(cpu, norm, x, scratch);
  ops::normalize_columns(cpu, norm, x, activation, {p.y.data(), sets}, scratch);
  ops::normalize_columns_backward(cpu, norm, x, {p.dy.data(), sets}, p.gradients(sets), scratch);
}

class NormalizeOp : public BackendTest {
protected:
  void check_columns(const Shape &sets, size_t group, float centre = 0,
                     double allowed = tolerance) {
    SCOPED_TRACE(sets.text());
    Problem p{sets[0] * sets[1], sets[2], centre};
    run_columns(cpu, p, sets, group);
    const size_t columns = sets[2], per_set = sets[1] * columns;
    p.check(
        RowScale::Deviation,
        [&](size_t i) { return (i / per_set * columns + i % columns) / group; }, allowed);
  }

  void check_rows(RowScale scale, const Shape &matrix, float centre = 0,
                  double allowed = tolerance) {
    SCOPED_TRACE(matrix.text());
    Problem p{matrix[0], matrix[1], centre};
    const RowNorm norm{scale, epsilon, p.gamma.data(), p.beta.data()};
    const Shape scratch_shape = ops::row_norm_scratch(matrix);
    GuardedBuffer scratch{scratch_shape.elements()};
    ops::normalize_rows(cpu, norm, {p.x.data(), matrix}, {p.y.data(), matrix});
    ops::normalize_rows_backward(cpu, norm, {p.x.data(), matrix}, {p.dy.data(), matrix},
                                 p.gradients(matrix), {scratch.data(), scratch_shape});
    p.check(
        scale, [&](size_t i) { return i / p.columns; }, allowed);
  }
};

TEST_P(NormalizeOp, RowsMatchTheirDefinition) {
  for (RowScale scale : {RowScale::Deviation, RowScale::RootMeanSquare, RowScale::Length}) {
    for (size_t width : std::span{sizes_around_vector_widths}.subspan(1))
      check_rows(scale, {3, width});
    check_rows(scale, {203, 131});
  }
}

TEST_P(NormalizeOp, ColumnsMatchTheirDefinition) {
  for (size_t columns : std::span{sizes_around_vector_widths}.subspan(1))
    for (size_t rows : {1, 19})
      check_columns({1, rows, columns}, 1);
  check_columns({1, 3001, 35}, 1);
  check_columns({3, 5, 18}, 6);
  check_columns({2, 2003, 33}, 11);
}

TEST_P(NormalizeOp, ALargeMeanCostsOnlyItsOwnRounding) {
  // Floats near 4000 are 2.4e-4 apart; mean(x²) - mean(x)² would be wrong by more than 1.
  check_columns({1, 5000, 17}, 1, 4000, 3e-4);
  check_rows(RowScale::Deviation, {2, 5000}, 4000, 3e-4);
}

TEST_P(NormalizeOp, AnOutlierInTheFirstRowDoesNoHarm) {
  Problem p{5000, 3};
  p.x[0] = 1e4f;
  run_columns(cpu, p, {1, 5000, 3}, 1);
  p.check(
      RowScale::Deviation, [](size_t i) { return i % 3; }, tolerance);
}

TEST_P(NormalizeOp, ColumnsHaveTheSameBitsOnOneThreadAndApplyTheEpilogue) {
  const Shape sets{1, 3001, 35};
  Cpu single{1, GetParam()};
  for (Activation activation : {Activation::Relu, Activation::Tanh}) {
    Problem plain{sets[1], sets[2]}, fused{sets[1], sets[2]};
    plain.x[1] = fused.x[1] = NAN;
    run_columns(single, plain, sets, 1);
    run_columns(cpu, fused, sets, 1, activation);
    kernels().activation.forward(activation, plain.y.data(), plain.y.data(), plain.n);
    EXPECT_TRUE(std::isnan(fused.y[1]));
    EXPECT_TRUE(near(fused.y, plain.y, 0));
    EXPECT_TRUE(near(fused.dx, plain.dx, 0));
  }
}

ON_EVERY_BACKEND(NormalizeOp);

} // namespace
} // namespace nntrainer::test
