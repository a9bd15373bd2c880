#include "nntrainer/tensor/ops/matmul.h"
#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <cmath>

namespace nntrainer::test {
namespace {

/// Random matrices between guards, stored by rows or by columns, with `gap` floats after each.
struct Operand {
  Operand(const Shape &shape, bool by_columns, uint64_t seed, size_t gap = 0)
      : stored{stored_shape(shape, by_columns, gap)},
        buffer{uniform(stored.elements(), -1, 1, seed)} {
    view = Tensor{buffer.data(), stored}.slice(shape.rank() - 1, 0, stored.back() - gap);
    if (by_columns)
      view = view.transposed();
  }

  static Shape stored_shape(Shape shape, bool by_columns, size_t gap) {
    if (by_columns)
      std::swap(shape[shape.rank() - 2], shape[shape.rank() - 1]);
    return shape.with(shape.rank() - 1, shape.back() + gap);
  }

  Shape stored;
  GuardedBuffer buffer;
  Tensor view;
};

/// The whole buffer of c after the product, by the definition.
std::vector<double> expected(const Operand &a, const Operand &b, const Operand &c,
                             const ops::MatmulOptions &options) {
  Shape all = c.view.shape().padded_to(4);
  for (size_t axis : {0, 1})
    all[axis] = std::max({all[axis], a.stored.padded_to(4)[axis], b.stored.padded_to(4)[axis]});
  const size_t k = a.view.shape().back();
  const Tensor left = a.view.broadcast(all.with(3, k)), right = b.view.broadcast(all.with(2, k));
  const Tensor out = c.view.broadcast(all);
  const size_t left_step = left.stride(3), right_step = right.stride(2);

  std::vector<double> result(c.buffer.data(), c.buffer.data() + c.buffer.size());
  std::vector<bool> started(result.size());
  for (size_t index = 0; index < all.elements(); ++index) {
    const size_t j = index % all[3], i = index / all[3] % all[2], batch = index / all[3] / all[2];
    const size_t p = batch / all[1], q = batch % all[1];
    const size_t at = &out(p, q, i, j) - c.buffer.data();
    if (!started[at])
      result[at] = (options.write == ops::Write::Add ? result[at] : 0) +
                   (options.bias ? options.bias(j) : 0);
    started[at] = true;
    const float *row = &left(p, q, i, 0), *column = &right(p, q, 0, j);
    double sum = 0;
    for (size_t l = 0; l < k; ++l)
      sum += double{row[l * left_step]} * column[l * right_step];
    result[at] += options.alpha * sum;
  }
  for (size_t at = 0; at < result.size(); ++at)
    if (started[at] && options.activation != Activation::None)
      result[at] = options.activation == Activation::Relu ? std::max(result[at], 0.0)
                                                          : std::tanh(result[at]);
  return result;
}

class Matmul : public BackendTest {
protected:
  /// Bits 0 to 2 of `by_columns` transpose a, b and c.
  void check(const Shape &a_shape, const Shape &b_shape, const Shape &c_shape, unsigned by_columns,
             ops::MatmulOptions options = {}, bool with_bias = false, size_t gap = 0) {
    const Operand a{a_shape, (by_columns & 1) != 0, 1, gap},
        b{b_shape, (by_columns & 2) != 0, 2, gap};
    Operand c{c_shape, (by_columns & 4) != 0, 3, gap};
    GuardedBuffer bias{uniform(c_shape.back(), -1, 1, 4)};
    if (with_bias)
      options.bias = {bias.data(), {bias.size()}};
    const auto exact = expected(a, b, c, options);
    if (gap == 0 && options.write == ops::Write::Overwrite)
      std::fill_n(c.buffer.data(), c.buffer.size(), NAN);

    ops::matmul(cpu, a.view, b.view, c.view, options);

    // k roundings of sums that grow as √k, in random directions; the rest is for the epilogue.
    const double tolerance = 6e-8 * static_cast<double>(a_shape.back() + 64);
    EXPECT_TRUE(near(c.buffer, exact, tolerance))
        << a_shape.text() << " times " << b_shape.text() << ", transposed " << by_columns;
  }

  void check_all_ways(size_t m, size_t n, size_t k, const ops::MatmulOptions &options = {},
                      bool with_bias = false, size_t gap = 0) {
    for (unsigned by_columns = 0; by_columns < 8; ++by_columns)
      check({m, k}, {k, n}, {m, n}, by_columns, options, with_bias, gap);
  }
};

const ops::MatmulOptions everything{-0.5f, ops::Write::Add, {}, Activation::Relu};

TEST_P(Matmul, CoversEveryTileShape) {
  for (size_t m = 1; m <= 9; ++m)
    for (size_t n : {1, 7, 8, 13, 16, 17, 32, 41, 48, 63, 64, 70}) {
      check({m, 5}, {5, n}, {m, n}, 0);
      check({m, 19}, {19, n}, {m, n}, m % 4, everything, true);
    }
}

TEST_P(Matmul, PacksPanelsAsAFewRowsUseThem) {
  for (size_t m : {13, 17, 41}) {
    check({m, 300}, {300, 275}, {m, 275}, 0, everything, true, 1);
    check({m, 129}, {129, 128}, {m, 128}, 0, {.activation = Activation::Tanh}, true);
  }
}

TEST_P(Matmul, TurnsPanelsAsAFewRowsUseThem) {
  for (size_t m : {13, 49, 100}) {
    check({m, 300}, {300, 275}, {m, 275}, 2, everything, true, 1);
    check({m, 129}, {129, 384}, {m, 384}, 2, {.activation = Activation::Tanh}, true);
  }
}

TEST_P(Matmul, TransposesEachOperand) {
  check_all_ways(37, 53, 29);
  check_all_ways(17, 32, 33, everything, true, 3);
  check_all_ways(101, 70, 67, {}, true, 1);
}

TEST_P(Matmul, HandlesVectorsAndEmptyMatrices) {
  for (size_t m : {0, 1, 3, 35})
    for (size_t n : {0, 1, 2, 48})
      for (size_t k : {0, 1, 37})
        check_all_ways(m, n, k, {}, true, k % 2);
}

TEST_P(Matmul, CrossesCacheBlocks) {
  check_all_ways(5, 9, 1100, everything, true);
  check({14, 300}, {300, 1100}, {14, 1100}, 2, everything, true);
  check({2, 600}, {600, 640}, {2, 640}, 0, everything, true);
  check({1, 601}, {601, 640}, {1, 640}, 0, everything, true);
  check({1, 600}, {600, 641}, {1, 641}, 2, everything, true);
  check({9, 9000}, {9000, 10}, {9, 10}, 1, everything, true);
}

TEST_P(Matmul, AppliesAnyActivationLast) {
  check_all_ways(7, 20, 600, {.alpha = 0.1f, .activation = Activation::Tanh}, true, 2);
  check_all_ways(50, 20, 3, {.activation = Activation::Tanh});
}

TEST_P(Matmul, BroadcastsAndSumsLeadingAxes) {
  const std::vector<Shape> leading{{2, 3}, {1, 3}, {2, 1}, {1, 1}};
  const auto with = [](const Shape &front, size_t rows, size_t columns) {
    return front.elements() == 1 ? Shape{rows, columns} : Shape{front[0], front[1], rows, columns};
  };
  for (unsigned way = 0; const Shape &a : leading)
    for (const Shape &b : leading)
      for (const Shape &c : leading)
        for (unsigned step : {0, 1, 2})
          check(with(a, 5, 4), with(b, 4, 7), with(c, 5, 7), step < 2 ? step : way++ % 8,
                everything, true);
  check({13, 30, 40}, {13, 40, 35}, {13, 30, 35}, 2);
  check({2, 70, 40}, {2, 40, 75}, {2, 70, 75}, 0);
}

TEST_P(Matmul, RunsInsideTasks) {
  const Operand a{{6, 70, 64}, false, 1}, b{{64, 80}, true, 2}, c{{6, 70, 80}, false, 3};
  const auto exact = expected(a, b, c, {});
  cpu.parallel_for(6,
                   [&](size_t i) { ops::matmul(cpu, a.view.at(0, i), b.view, c.view.at(0, i)); });
  EXPECT_TRUE(near(c.buffer, exact, 1e-5)); // as in `check`
}

TEST_P(Matmul, RefusesShapesThatDoNotFit) {
  const Operand a{{2, 4, 4}, false, 1}, b{{3, 4, 4}, false, 2}, c{{4, 2}, false, 3};
  const auto product = [&](const Tensor &right, const Tensor &out, const Tensor &bias = {}) {
    return [=, this, &a] { ops::matmul(cpu, a.view, right, out, {.bias = bias}); };
  };
  EXPECT_TRUE(fails_with(product(b.view, c.view), {"2:4:4 times 3:4:4", "4:2"}));
  EXPECT_TRUE(fails_with(product(b.view, b.view), {"do not broadcast"}));
  EXPECT_TRUE(fails_with(product(a.view.slice(2, 0, 2, 2), c.view), {"stride 1"}));
  EXPECT_TRUE(fails_with(product(a.view, a.view, c.view), {"bias", "4 adjacent"}));
}

ON_EVERY_BACKEND(Matmul);

} // namespace
} // namespace nntrainer::test
