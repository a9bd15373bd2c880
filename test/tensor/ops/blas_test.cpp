#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/integers.h"
#include "nntrainer/tensor/ops/reduce.h"
#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

namespace nntrainer::test {
namespace {

using Doubles = std::vector<double>;

Tensor view(GuardedBuffer &buffer) { return {buffer.data(), {buffer.size()}}; }

class Blas : public BackendTest {};

TEST_P(Blas, DotTakesAnyStrides) {
  for (size_t n : {0, 1, 7, 33, 1000, 70'001})
    for (size_t step : {1, 3}) {
      GuardedBuffer a{uniform(n * step, 0, 1, 1)}, b{uniform(n, 0, 1, 2)};
      double exact = 0;
      for (size_t i = 0; i < n; ++i)
        exact += 1. * a[i * step] * b[i];
      // Only short stretches are summed as floats, so the error does not grow with n.
      const Tensor strided = view(a).slice(0, 0, n, step);
      EXPECT_NEAR(ops::dot(cpu, strided, view(b)), exact, 3e-7 * exact) << n;
      EXPECT_NEAR(ops::dot(cpu, view(b), strided), exact, 3e-7 * exact) << n;
    }
}

TEST_P(Blas, FindsTheFirstLargestValueOrMagnitudeAtEveryPlace) {
  for (size_t n : sizes_around_vector_widths)
    for (size_t place = 0; place < n; place += 1 + n / 40) {
      GuardedBuffer x{uniform(n, -3, -2, n)};
      x[place] = x[n - 1] = -1;
      EXPECT_EQ(ops::index_of_largest(cpu, view(x)), place);
      x[n - 1] = 4;
      x[place] = -4;
      EXPECT_EQ(ops::index_of_largest(cpu, view(x), ops::Measure::Magnitude), place);
    }
}

TEST_P(Blas, TheLargestIsNeverNaN) {
  GuardedBuffer x{600};
  EXPECT_EQ(ops::index_of_largest(cpu, view(x)), 0);
  x[517] = -INFINITY;
  EXPECT_EQ(ops::index_of_largest(cpu, view(x)), 517);
  x[300] = 0;
  EXPECT_EQ(ops::index_of_largest(cpu, view(x)), 300);
  EXPECT_EQ(ops::index_of_largest(cpu, view(x), ops::Measure::Magnitude), 517);
}

TEST_P(Blas, RefusesWhatDoesNotFit) {
  GuardedBuffer x{4};
  const Tensor odd = view(x).slice(0, 0, 2, 2);
  EXPECT_TRUE(fails_with([&] { ops::dot(cpu, view(x), odd); }, {"4 and 2"}));
  EXPECT_TRUE(fails_with([&] { ops::index_of_largest(cpu, odd); }, {"contiguous"}));
  EXPECT_TRUE(fails_with([&] { ops::clamp(cpu, odd, 2, 1, odd); }, {"2 to 1"}));
}

TEST_P(Blas, ClampKeepsNaNAndFinitenessSeesIt) {
  for (size_t n : sizes_around_vector_widths)
    for (float last : {3e38f, -INFINITY, NAN}) {
      GuardedBuffer x{uniform(n, -2, 2, 1)}, y{n};
      if (n > 0)
        x[n - 1] = last;
      Doubles exact;
      for (size_t i = 0; i < n; ++i)
        exact.push_back(std::clamp(x[i], -1.f, 0.5f));
      ops::clamp(cpu, view(x), -1, 0.5f, view(y));
      EXPECT_TRUE(near(y, exact, 0));
      EXPECT_EQ(ops::is_finite(cpu, view(x)), n == 0 || std::isfinite(last));
    }
}

ON_EVERY_BACKEND(Blas);

template <class Integer> void check_integers() {
  constexpr Integer low = std::numeric_limits<Integer>::min();
  constexpr Integer high = std::numeric_limits<Integer>::max();
  constexpr auto minus_two = static_cast<Integer>(low < 0 ? -2 : 0);
  const std::vector<float> x{2.9f, -2.9f, NAN, 1e10f, -INFINITY};
  std::vector<Integer> integers(x.size());
  ops::floats_to_integers<Integer>(x, integers);
  EXPECT_EQ(integers, (std::vector<Integer>{2, minus_two, 0, high, low}));

  GuardedBuffer back{x.size()};
  ops::integers_to_floats<Integer>(integers, {back.data(), back.size()});
  EXPECT_TRUE(near(back, Doubles(integers.begin(), integers.end()), 6e-8));
}

TEST(Integers, TruncateAndSaturate) {
  check_integers<int8_t>();
  check_integers<uint8_t>();
  check_integers<int16_t>();
  check_integers<uint16_t>();
  check_integers<int32_t>();
  check_integers<uint32_t>();
}

TEST(Integers, NibblesComeHighFirst) {
  GuardedBuffer y{6};
  ops::nibbles_to_floats(std::vector<uint8_t>{0x1f, 0x80, 0x07}, {y.data(), y.size()});
  EXPECT_TRUE(near(y, Doubles{1, 15, 8, 0, 0, 7}, 0));
}

} // namespace
} // namespace nntrainer::test
