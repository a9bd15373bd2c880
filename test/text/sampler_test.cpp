#include "nntrainer/text/sampler.h"
#include "test/support/errors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace nntrainer::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

TokenId sample(const Sampling &settings, std::vector<float> logits,
               const std::vector<TokenId> &history = {}) {
  return Sampler{settings}.next(logits, history);
}

std::vector<float> random_logits(size_t count, uint64_t seed) {
  Random random{seed};
  std::vector<float> logits(count);
  std::ranges::generate(logits, [&] { return 2 * random.normal(); });
  return logits;
}

/// The definition, with a full sort.
std::vector<double> distribution(const Sampling &s, const std::vector<float> &logits,
                                 const std::vector<TokenId> &history) {
  std::vector<double> p(logits.begin(), logits.end());
  for (TokenId token : std::set(history.begin(), history.end()))
    p[token] *= p[token] < 0 ? s.repetition_penalty : 1 / s.repetition_penalty;
  for (double &x : p)
    x = std::exp(x / s.temperature);
  std::vector<size_t> order(p.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return p[a] > p[b]; });

  const auto keep = [&](const auto &passes) {
    double ahead = 0;
    for (size_t rank = 0; rank < p.size(); ++rank) {
      const double own = p[order[rank]];
      p[order[rank]] = passes(rank, ahead, own) ? own : 0;
      ahead += own;
    }
    const double total = std::reduce(p.begin(), p.end());
    for (double &x : p)
      x /= total;
  };
  keep([&](size_t rank, double, double) { return s.top_k == 0 || rank < s.top_k; });
  keep([&](size_t rank, double ahead, double) { return rank == 0 || ahead < s.top_p; });
  keep([&](size_t, double, double own) { return own >= s.min_p * p[order[0]]; });
  return p;
}

TEST(Sampler, DrawsFromTheDefinedDistribution) {
  const std::vector<float> logits = random_logits(331, 1); // ends inside a block and a vector
  const TokenId likeliest = std::ranges::max_element(logits) - logits.begin();
  const std::vector<TokenId> history{likeliest, 5, likeliest, 330, 7, 8};
  constexpr double draws = 20'000;
  for (const Sampling &settings : std::vector<Sampling>{
           {},
           {.temperature = 0.6f},
           {.top_k = 4},
           {.top_k = 40},
           {.top_k = 1000},
           {.top_p = 0.5f},
           {.top_p = 0},
           {.min_p = 0.2f},
           {.repetition_penalty = 1.5f},
           {.temperature = 1.7f, .top_k = 30, .top_p = 0.7f, .repetition_penalty = 1.2f},
           {.temperature = 2, .top_p = 0.3f, .min_p = 0.25f},
       }) {
    Sampler sampler{settings};
    std::vector<double> counts(logits.size());
    for (int i = 0; i < draws; ++i) {
      std::vector<float> copy = logits;
      ++counts.at(sampler.next(copy, history));
    }
    const std::vector<double> p = distribution(settings, logits, history);
    // Five standard deviations, and some more for rare tokens, whose counts are far from normal.
    for (size_t token = 0; token < p.size(); ++token)
      ASSERT_NEAR(counts[token], draws * p[token],
                  p[token] == 0 ? 0 : 5 * std::sqrt(draws * p[token]) + 3)
          << "token " << token << ", top_k " << settings.top_k << ", top_p " << settings.top_p;
  }
}

TEST(Sampler, GreedyTakesTheFirstOfTheLargest) {
  for (size_t count : {1, 3, 64, 65, 200})
    for (size_t place = 0; place < count; ++place) {
      std::vector<float> logits(count, -3);
      logits[place] = logits.back() = -1;
      ASSERT_EQ(sample({.temperature = 0}, logits), place);
    }
}

TEST(Sampler, PenalisesARepeatedTokenOnce) {
  const Sampling settings{.temperature = 0, .repetition_penalty = 2};
  EXPECT_EQ(sample(settings, {4, 1.5}, {0, 0}), 0);
  EXPECT_EQ(sample(settings, {4, 2.5}, {0}), 1);
  EXPECT_EQ(sample(settings, {-1, -1.5}, {0}), 1);
}

TEST(Sampler, CopesWithExtremes) {
  EXPECT_EQ(sample({.temperature = 1e-40f}, {1, 30, 2}), 1);
  EXPECT_EQ(sample({.min_p = 1}, {1, 3, 2}), 1);
  for (uint64_t seed = 0; seed < 20; ++seed)
    EXPECT_EQ(sample({.temperature = 1e30f, .top_k = 2, .seed = seed}, {-infinity, 0, -infinity}),
              1);
}

TEST(Sampler, ASeedFixesTheTokens) {
  const auto tokens = [](uint64_t seed) {
    Sampler sampler{{.top_p = 0.9f, .seed = seed}};
    std::vector<TokenId> drawn;
    for (int i = 0; i < 20; ++i) {
      std::vector<float> logits = random_logits(100, i);
      drawn.push_back(sampler.next(logits, drawn));
    }
    return drawn;
  };
  EXPECT_EQ(tokens(1), tokens(1));
  EXPECT_NE(tokens(1), tokens(2));
}

TEST(Sampler, RefusesBadSettingsAndLogits) {
  EXPECT_TRUE(fails_with([] { sample({.temperature = -1}, {0}); }, {"temperature is -1"}));
  EXPECT_TRUE(fails_with([] { sample({.temperature = infinity}, {0}); }, {"temperature"}));
  EXPECT_TRUE(fails_with([] { sample({.top_p = 90}, {0}); }, {"top_p is 90", "0 to 1"}));
  EXPECT_TRUE(fails_with([] { sample({.min_p = NAN}, {0}); }, {"min_p"}));
  EXPECT_TRUE(fails_with([] { sample({.repetition_penalty = 0}, {0}); }, {"repetition_penalty"}));
  EXPECT_TRUE(fails_with([] { sample({.repetition_penalty = 2}, {0}, {1}); }, {"token 1"}));
  EXPECT_TRUE(fails_with([] { sample({}, {}); }, {"finite logit"}));
  EXPECT_TRUE(fails_with([] { sample({}, {-infinity}); }, {"finite logit"}));
  EXPECT_TRUE(fails_with([] { sample({}, {-infinity, infinity}); }, {"token 1", "infinity"}));
  for (size_t place : {0, 63, 70}) {
    std::vector<float> logits(71);
    logits[place] = NAN;
    EXPECT_TRUE(fails_with([&] { sample({.temperature = 0}, logits); },
                           {"token " + std::to_string(place), "NaN"}));
  }
}

} // namespace
} // namespace nntrainer::test
