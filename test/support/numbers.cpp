#include "test/support/numbers.h"

#include "nntrainer/base/random.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace nntrainer::test {
namespace {

/// A NaN that no arithmetic produces by itself.
constexpr uint32_t guard_bits = 0x7fa5a5a5;

} // namespace

std::vector<float> uniform(size_t n, float low, float high, uint64_t seed) {
  Random random{seed};
  std::vector<float> values(n);
  std::ranges::generate(values, [&] { return random.uniform(low, high); });
  return values;
}

testing::AssertionResult near(std::span<const float> actual, std::span<const double> expected,
                              double tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  for (size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i], e = expected[i];
    const bool matches = std::isfinite(e) ? std::abs(a - e) <= tolerance * std::max(1., std::abs(e))
                                          : a == e || (std::isnan(a) && std::isnan(e));
    if (!matches)
      return testing::AssertionFailure()
             << "element " << i << " of " << actual.size() << " is " << a << ", not " << e;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult near(std::span<const float> actual, std::span<const float> expected,
                              double tolerance) {
  return near(actual, std::vector<double>(expected.begin(), expected.end()), tolerance);
}

GuardedBuffer::GuardedBuffer(size_t n) : storage(n + 2 * guard, std::bit_cast<float>(guard_bits)) {}

GuardedBuffer::GuardedBuffer(std::span<const float> values) : GuardedBuffer{values.size()} {
  std::ranges::copy(values, data());
}

GuardedBuffer::~GuardedBuffer() {
  const auto intact = [](float value) { return std::bit_cast<uint32_t>(value) == guard_bits; };
  EXPECT_TRUE(std::all_of(storage.begin(), storage.begin() + guard, intact)) << "buffer underrun";
  EXPECT_TRUE(std::all_of(storage.end() - guard, storage.end(), intact)) << "buffer overrun";
}

} // namespace nntrainer::test
