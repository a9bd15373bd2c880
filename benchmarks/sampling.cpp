// The time to pick one token from a vocabulary of Qwen's size.

#include "nntrainer/text/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

int main() {
  using namespace nntrainer;
  using Clock = std::chrono::steady_clock;

  Random random{1};
  std::vector<float> logits(151'936);
  std::ranges::generate(logits, [&] { return 3 * random.normal(); });
  std::vector<TokenId> history(2048);
  std::ranges::generate(history, [&] { return random.below(logits.size()); });

  const std::pair<const char *, Sampling> cases[] = {
      {"greedy", {.temperature = 0}},
      {"top-k 20, top-p 0.8, penalty",
       {.temperature = 0.7f, .top_k = 20, .top_p = 0.8f, .repetition_penalty = 1.1f}},
      {"top-p 0.9", {.temperature = 0.7f, .top_p = 0.9f}},
      {"no filter", {}}};
  for (const auto &[name, settings] : cases) {
    constexpr int rounds = 1000;
    Sampler sampler{settings};
    std::chrono::duration<double, std::micro> total{};
    std::vector<float> copy;
    for (int round = 0; round < rounds; ++round) {
      copy = logits;
      const auto start = Clock::now();
      sampler.next(copy, history);
      total += Clock::now() - start;
    }
    fmt::print("{:30} {:5.0f} us\n", name, total.count() / rounds);
  }
}
