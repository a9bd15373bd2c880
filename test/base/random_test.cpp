#include "nntrainer/base/random.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

namespace nntrainer::test {
namespace {

// Each statistical bound is five standard errors.
constexpr size_t draws = 60'000;
const double margin = 5 / std::sqrt(draws);

TEST(Random, IsSplitMix64) {
  // This seed gives the state 0, for which the generator's first outputs are widely published.
  Random random{0 - 0x9e3779b97f4a7c15};
  EXPECT_EQ(random.bits(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random.bits(), 0x6e789e6aa1b965f4);
  EXPECT_EQ(random.bits(), 0x06c45d188009454f);
}

TEST(Random, ForksAreRepeatableAndAllDifferent) {
  EXPECT_EQ(Random{1}.fork("fc").fork(3).bits(), Random{1}.fork("fc").fork(3).bits());
  EXPECT_NE(Random{1}.fork("ab").bits(), Random{1}.fork("ba").bits());
  std::set<uint64_t> seen;
  for (uint64_t seed = 0; seed < 10; ++seed)
    for (uint64_t epoch = 0; epoch < 10; ++epoch)
      for (uint64_t step = 0; step < 10; ++step)
        seen.insert(Random{seed}.fork(epoch).fork(step).bits());
  EXPECT_EQ(seen.size(), 1000);
}

TEST(Random, APurposeInTwoPartsIsNotTheirConcatenation) {
  const Random random{1};
  EXPECT_NE(random.fork("fc").fork('1').bits(), random.fork("fc1").bits());
  EXPECT_NE(random.fork("a").fork("bc").bits(), random.fork("ab").fork("c").bits());
}

TEST(Random, UniformFillsItsRangeEvenly) {
  Random random{1};
  double mean = 0, square = 0;
  for (size_t i = 0; i < draws; ++i) {
    const float x = random.uniform(-1, 1);
    ASSERT_TRUE(x >= -1 && x < 1) << x;
    mean += x / draws;
    square += x * x / draws;
  }
  EXPECT_NEAR(mean, 0, std::sqrt(1. / 3) * margin);
  EXPECT_NEAR(square, 1. / 3, std::sqrt(4. / 45) * margin);
}

TEST(Random, NormalHasTheMomentsOfAGaussian) {
  Random random{2};
  double mean = 0, square = 0, fourth = 0;
  for (size_t i = 0; i < draws; ++i) {
    const double x = random.normal();
    mean += x / draws;
    square += x * x / draws;
    fourth += x * x * x * x / draws;
  }
  EXPECT_NEAR(mean, 0, margin);
  EXPECT_NEAR(square, 1, std::sqrt(2) * margin);
  EXPECT_NEAR(fourth, 3, std::sqrt(96) * margin);
}

TEST(Random, ShuffleGivesEveryOrderEqually) {
  Random random{3};
  std::map<std::array<size_t, 3>, double> shares;
  for (size_t i = 0; i < draws; ++i) {
    std::array<size_t, 3> items{0, 1, 2};
    random.shuffle(items);
    shares[items] += 1. / draws;
  }
  EXPECT_EQ(shares.size(), 6);
  for (const auto &[order, share] : shares)
    EXPECT_NEAR(share, 1. / 6, std::sqrt(5. / 36) * margin);
}

} // namespace
} // namespace nntrainer::test
