#include "nntrainer/base/random.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"
#include "test/support/backends.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

#include <algorithm>
#include <deque>

namespace nntrainer::test {
namespace {

using ops::Write;

/// A few roundings of values near 1.
constexpr double tolerance = 5e-7;

/// Visits the elements of a tensor of rank 4 in row-major order.
template <class Visit> void for_each_element(const Tensor &t, const Visit &visit) {
  const size_t n[]{t.size(0), t.size(1), t.size(2), t.size(3)};
  const size_t step[]{t.stride(0), t.stride(1), t.stride(2), t.stride(3)};
  float *data = t.data();
  for (size_t b = 0; b < n[0]; ++b)
    for (size_t c = 0; c < n[1]; ++c)
      for (size_t h = 0; h < n[2]; ++h)
        for (size_t w = 0; w < n[3]; ++w)
          visit(data[b * step[0] + c * step[1] + h * step[2] + w * step[3]]);
}

Values values_of(const Tensor &tensor) {
  Values values;
  for_each_element(tensor, [&](float value) { values.push_back(value); });
  return values;
}

class StridedOp : public BackendTest {
protected:
  /// Values from 0.5 to 1.5, with the axes in a random order, and perhaps with gaps of NaN.
  Tensor random_view(const Shape &shape) {
    std::array<size_t, 4> order{0, 1, 2, 3};
    if (random.below(3) > 0)
      random.shuffle(order);
    const size_t axis = random.below(4), step = 1 + random.below(3) / 2;
    const Shape whole = shape.with(axis, shape[axis] * step + random.below(2));
    const Shape stored{whole[order[0]], whole[order[1]], whole[order[2]], whole[order[3]]};
    const auto place = [&](size_t of) -> size_t {
      return std::ranges::find(order, of) - order.begin();
    };

    const Tensor view = Tensor{buffers.emplace_back(stored.elements()).data(), stored}
                            .permuted({place(0), place(1), place(2), place(3)})
                            .slice(axis, 0, shape[axis], step);
    for_each_element(view, [&](float &value) { value = random.uniform(0.5f, 1.5f); });
    return view;
  }

  Shape with_random_ones(Shape shape) {
    for (size_t axis = 0; axis < 4; ++axis)
      if (random.below(5) < 2)
        shape[axis] = 1;
    return shape;
  }

  /// Many small shapes, and a few that span tiles and threads.
  template <class Check> void for_each_shape(const Check &check) {
    std::vector<Shape> shapes{{2, 70, 9, 31}, {1, 1, 9, 4500}};
    while (shapes.size() < 60)
      shapes.push_back(
          {1 + random.below(3), 1 + random.below(19), 1 + random.below(3), 1 + random.below(19)});
    for (const Shape &shape : shapes) {
      SCOPED_TRACE(shape.text());
      check(shape);
      buffers.clear();
    }
  }

  /// Compares `op(a, b, y)` with `definition(a, b, old y)`, on random views that broadcast.
  template <class Op> void check(const Op &op, double (*definition)(double, double, double)) {
    for_each_shape([&](const Shape &shape) {
      const Tensor a = random_view(random.below(3) ? shape : with_random_ones(shape));
      const Tensor b = random_view(with_random_ones(shape));
      const Tensor y = a.shape() == shape && random.below(4) == 0 ? a : random_view(shape);
      const Values left = values_of(a.broadcast(shape)), right = values_of(b.broadcast(shape)),
                   old = values_of(y);
      Row exact;
      for (size_t i = 0; i < old.size(); ++i)
        exact.push_back(definition(left[i], right[i], old[i]));
      op(a, b, y);
      ASSERT_TRUE(near(values_of(y), exact, tolerance));
    });
  }

  Random random{1};
  std::deque<GuardedBuffer> buffers;
};

using T = const Tensor &;

TEST_P(StridedOp, FillCopyAndScale) {
  check([&](T, T, T y) { ops::fill(cpu, 3, y); }, [](double, double, double) { return 3.; });
  check([&](T a, T, T y) { ops::copy(cpu, a, y); }, [](double a, double, double) { return a; });
  check([&](T a, T, T y) { ops::scale(cpu, a, 1, y, Write::Add); },
        [](double a, double, double y) { return y + a; });
  check([&](T a, T, T y) { ops::scale(cpu, a, 3, y); },
        [](double a, double, double) { return 3 * a; });
}

TEST_P(StridedOp, Arithmetic) {
  check([&](T a, T b, T y) { ops::subtract(cpu, a, b, y); },
        [](double a, double b, double) { return a - b; });
  check([&](T a, T b, T y) { ops::divide(cpu, a, b, y); },
        [](double a, double b, double) { return a / b; });
  check([&](T a, T b, T y) { ops::multiply(cpu, a, b, y, Write::Add); },
        [](double a, double b, double y) { return y + a * b; });
}

TEST_P(StridedOp, Powers) {
  check([&](T x, T, T y) { ops::power(cpu, x, 2.5f, y); },
        [](double x, double, double) { return std::pow(x, 2.5); });
  check([&](T dy, T x, T dx) { ops::power_backward(cpu, x, 2.5f, dy, dx); },
        [](double dy, double x, double) { return dy * 2.5 * std::pow(x, 1.5); });

  float zero = 0, gradient = 1;
  ops::power_backward(cpu, {&zero, {1}}, 0, {&gradient, {1}}, {&gradient, {1}});
  EXPECT_EQ(gradient, 0);
}

TEST_P(StridedOp, ActivationsAndGates) {
  using enum Activation;
  check([&](T x, T, T y) { ops::activate(cpu, Exp, x, y); },
        [](double x, double, double) { return std::exp(x); });
  check([&](T dy, T x, T dx) { ops::activate_backward(cpu, Log, x, dy, dx); },
        [](double dy, double x, double) { return dy / x; });
  check([&](T value, T gate, T y) { ops::gated(cpu, Log, gate, value, y); },
        [](double value, double gate, double) { return std::log(gate) * value; });
  check([&](T dy, T gate, T dx) { ops::gated_backward(cpu, Exp, gate, gate, dy, dx); },
        [](double dy, double gate, double) { return std::exp(gate) * gate * dy; });
}

TEST_P(StridedOp, SoftmaxWorksAlongTheLastAxis) {
  for_each_shape([&](const Shape &shape) {
    const Tensor x = random_view(shape), y = random_view(shape), gradient = random_view(shape);
    const Values in = values_of(x), dy = values_of(gradient);
    Row p, dx;
    for (size_t row = 0, width = shape.back(); row < in.size() / width; ++row) {
      append(p, softmax(row_of(in, row, width)));
      double mean = 0;
      for (size_t i = row * width; i < p.size(); ++i)
        mean += p[i] * dy[i];
      for (size_t i = row * width; i < p.size(); ++i)
        dx.push_back(p[i] * (dy[i] - mean));
    }
    ops::activate(cpu, Activation::Softmax, x, y);
    ops::activate_backward(cpu, Activation::Softmax, y, gradient, gradient);
    ASSERT_TRUE(near(values_of(y), p, tolerance));
    ASSERT_TRUE(near(values_of(gradient), dx, tolerance));
  });
}

TEST_P(StridedOp, SumsOverAnyAxesWithTheSameBitsOnOneThread) {
  Cpu single{1, GetParam()};
  const auto check_sum = [&](const Tensor &x, const Shape &kept, Write write) {
    const Tensor y = random_view(kept), alone = random_view(kept);
    ops::copy(cpu, y, alone);
    Values numbers(kept.elements());
    const Values terms = values_of(x), old = values_of(y);
    Row exact = write == Write::Add ? Row(old.begin(), old.end()) : Row(old.size());
    size_t term = 0;
    for_each_element(Tensor{numbers.data(), kept}.broadcast(x.shape()),
                     [&](float &place) { exact[&place - numbers.data()] += 0.5 * terms[term++]; });
    if (write == Write::Overwrite)
      ops::fill(cpu, NAN, y);

    ops::sum(cpu, x, y, 0.5f, write);
    ops::sum(single, x, alone, 0.5f, write);
    // A strided piece adds up to 128 floats in a row.
    ASSERT_TRUE(near(values_of(y), exact, 2 * tolerance)) << "to " << kept.text();
    ASSERT_EQ(values_of(y), values_of(alone));
  };
  for_each_shape([&](const Shape &shape) {
    for (Write write : {Write::Overwrite, Write::Add})
      check_sum(random_view(shape), with_random_ones(shape), write);
  });

  Values large = uniform(180'000, 0.5f, 1.5f, 1);
  for (size_t rows : {2, 60, 600, 18'000}) {
    const Shape matrix{1, 1, rows, large.size() / rows};
    for (size_t axis : {2, 3})
      check_sum({large.data(), matrix}, matrix.with(axis, 1), Write::Overwrite);
  }
}

TEST_P(StridedOp, SumOfSquaresOverflowsOnlyWithAnElement) {
  Values x(100'003, 3);
  const Tensor view{x.data(), {x.size()}};
  EXPECT_EQ(ops::sum_of_squares(cpu, view), 9 * 100'003);
  x[70'000] = 0x1p100f;
  EXPECT_EQ(ops::sum_of_squares(cpu, view), 0x1p200);
  for (float bad : {INFINITY, NAN}) {
    x.back() = bad;
    EXPECT_FALSE(std::isfinite(ops::sum_of_squares(cpu, view)));
  }
}

TEST_P(StridedOp, DropoutMaskIsTheSameInEveryLayout) {
  for_each_shape([&](const Shape &shape) {
    const Tensor x = random_view(shape), y = random_view(shape);
    Values planar = values_of(x);
    const Tensor flat{planar.data(), {planar.size()}};
    ops::dropout(cpu, flat, 0.3f, 7, flat);
    ops::dropout(cpu, x, 0.3f, 7, y);
    ASSERT_EQ(values_of(y), planar);
  });
}

TEST_P(StridedOp, DropoutIsIndependentAcrossElementsAndSeeds) {
  constexpr size_t n = 40'000;
  const auto mask = [&](uint64_t seed) {
    Values ones(2 * n, 1);
    ops::dropout(cpu, {ones.data(), {2 * n}}, 0.75f, seed, {ones.data(), {2 * n}});
    return ones;
  };
  const Values first = mask(1), second = mask(2);
  const auto mean_product = [&](const float *a, const float *b) {
    double sum = 0;
    for (size_t i = 0; i < n; ++i)
      sum += a[i] * b[i];
    return sum / n;
  };
  // Four standard deviations: that of one product is at most 7.
  const double margin = 4 * 7 / std::sqrt(double{n});
  EXPECT_NEAR(mean_product(first.data(), first.data()), 4, margin);
  EXPECT_NEAR(mean_product(first.data(), second.data()), 1, margin);
  for (size_t lag : {1, 2, 16, 1024, 32'768})
    EXPECT_NEAR(mean_product(first.data(), &first[lag]), 1, margin) << lag;
}

TEST_P(StridedOp, EmptyTensorsAreNoError) {
  Values y{5, 5};
  const Tensor empty{y.data(), {0, 2}}, sums{y.data(), {2}};
  ops::fill(cpu, 1, empty);
  ops::activate(cpu, Activation::Softmax, empty, empty);
  ops::sum(cpu, empty, sums, 1, Write::Add);
  EXPECT_EQ(y, (Values{5, 5}));
  ops::sum(cpu, empty, sums);
  EXPECT_EQ(y, (Values{0, 0}));
}

TEST_P(StridedOp, RefusesWhatDoesNotFit) {
  Values memory(200'000);
  const Tensor wide{memory.data(), {2, 3}}, tall{memory.data(), {3, 2}};
  const Tensor bytes{memory.data(), {2, 3}, DataType::U8};
  const Tensor long_rows = Tensor{memory.data(), {100'000, 2}}.transposed();
  EXPECT_TRUE(fails_with([&] { ops::add(cpu, wide, tall, wide); }, {"3:2", "2:3"}));
  EXPECT_TRUE(fails_with([&] { ops::sum(cpu, wide, tall); }, {"3:2", "2:3"}));
  EXPECT_TRUE(fails_with([&] { ops::copy(cpu, bytes, wide); }, {"FP32"}));
  EXPECT_TRUE(
      fails_with([&] { ops::activate(cpu, Activation::Softmax, wide, tall); }, {"3:2", "2:3"}));
  EXPECT_TRUE(fails_with([&] { ops::activate(cpu, Activation::Softmax, long_rows, long_rows); },
                         {"contiguous", "100000"}));
}

ON_EVERY_BACKEND(StridedOp);

} // namespace
} // namespace nntrainer::test
