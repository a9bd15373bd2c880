#include "nntrainer/text/sampler.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/backends.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace nntrainer {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// A vocabulary is summarised block by block with vectors, and only a few blocks are then searched.
constexpr size_t block_size = 64;

std::span<const float> block_at(std::span<const float> values, size_t start) {
  return values.subspan(start, std::min(block_size, values.size() - start));
}

/// Folds `step` over four lanes at once, and then `merge` over the lanes.
float fold(std::span<const float> block, float start, auto step, auto merge) {
  using Floats [[gnu::vector_size(16)]] = float;
  Floats lanes = Floats{} + start;
  size_t i = 0;
  for (Floats four; i + 4 <= block.size(); i += 4) {
    std::memcpy(&four, &block[i], sizeof four);
    lanes = step(lanes, four);
  }
  float result = merge(merge(lanes[0], lanes[1]), merge(lanes[2], lanes[3]));
  for (; i < block.size(); ++i)
    result = step(result, block[i]);
  return result;
}

float largest_of(std::span<const float> block) {
  const auto larger = [](auto a, auto b) { return a > b ? a : b; };
  return fold(block, -infinity, larger, larger);
}

/// The sum of the values that are not below `least`.
float sum_from(float least, std::span<const float> block) {
  const auto add = [least](auto sum, auto x) { return sum + (x < least ? decltype(x){} : x); };
  return fold(block, 0, add, std::plus<float>{});
}

double mass_from(float least, std::span<const float> probabilities) {
  double mass = 0;
  for (size_t start = 0; start < probabilities.size(); start += block_size)
    mass += sum_from(least, block_at(probabilities, start));
  return mass;
}

/// The token at which the running sum of the probabilities from `least` up passes `target`.
size_t locate(double target, float least, std::span<const float> probabilities) {
  size_t found = 0;
  for (size_t start = 0; start < probabilities.size(); start += block_size) {
    const auto block = block_at(probabilities, start);
    const float mass = sum_from(least, block);
    if (mass <= target) {
      target -= mass;
      continue;
    }
    // If rounding leaves some of the target over, the block's last candidate stands.
    for (size_t i = 0; i < block.size() && target >= 0; ++i) {
      if (block[i] >= least) {
        found = start + i;
        target -= block[i];
      }
    }
    break;
  }
  return found;
}

/// Reorders `values`.
float kth_largest(std::vector<float> &values, size_t k) {
  std::nth_element(values.begin(), values.begin() + k - 1, values.end(), std::greater{});
  return values[k - 1];
}

void check(bool is_valid, std::string_view name, float value, std::string_view range) {
  if (!is_valid || !std::isfinite(value))
    fail("{} is {}, but must be {}", name, value, range);
}

} // namespace

Sampler::Sampler(const Sampling &s) : settings{s}, random{Random{s.seed}.fork("sampling")} {
  check(s.temperature >= 0, "temperature", s.temperature, "a finite number from 0 up");
  check(s.top_p >= 0 && s.top_p <= 1, "top_p", s.top_p, "from 0 to 1");
  check(s.min_p >= 0 && s.min_p <= 1, "min_p", s.min_p, "from 0 to 1");
  check(s.repetition_penalty > 0, "repetition_penalty", s.repetition_penalty,
        "a finite number above 0, where 1 is no penalty");
}

TokenId Sampler::next(std::span<float> logits, std::span<const TokenId> history) {
  if (settings.repetition_penalty != 1)
    penalise(logits, history);
  const float peak = find_peaks(logits);
  if (settings.temperature == 0) {
    const size_t start = (std::ranges::find(peaks, peak) - peaks.begin()) * block_size;
    return std::find(logits.begin() + start, logits.end(), peak) - logits.begin();
  }

  const bool has_top_k = settings.top_k > 0 && settings.top_k < logits.size();
  const std::span<float> scores = has_top_k ? keep_top_k(logits) : logits;
  // The peak goes first, so that no temperature is small enough to overflow.
  if (settings.temperature != 1)
    for (float &score : scores)
      score = (score - peak) / settings.temperature;
  default_backend().activation.softmax(scores.data(), scores.data(), scores.size());

  const size_t pick = draw(scores, settings.min_p > 0 ? settings.min_p * largest_of(scores) : 0);
  return has_top_k ? kept[pick] : pick;
}

void Sampler::penalise(std::span<float> logits, std::span<const TokenId> history) {
  // All are read before any is written, so a repeated token gets the same value each time.
  scratch.clear();
  for (TokenId token : history) {
    if (token < 0 || static_cast<size_t>(token) >= logits.size())
      fail("token {} is outside the model's vocabulary of {}", token, logits.size());
    scratch.push_back(logits[token]);
  }
  const float penalty = settings.repetition_penalty;
  for (size_t i = 0; i < history.size(); ++i)
    logits[history[i]] = scratch[i] < 0 ? scratch[i] * penalty : scratch[i] / penalty;
}

/// Returns the largest logit, which is finite.
float Sampler::find_peaks(std::span<const float> logits) {
  peaks.clear();
  float sum = 0; // shows a NaN or an infinity more cheaply than a test of each logit
  for (size_t start = 0; start < logits.size(); start += block_size) {
    peaks.push_back(largest_of(block_at(logits, start)));
    sum += sum_from(-infinity, block_at(logits, start));
  }
  const auto is_bad = [](float x) { return !(x < infinity); };
  if (is_bad(sum))
    if (const auto bad = std::ranges::find_if(logits, is_bad); bad != logits.end())
      fail("the model gave token {} a logit of {}; its weights may be damaged, or overflow their "
           "type",
           bad - logits.begin(), std::isnan(*bad) ? "NaN" : "infinity");
  const float peak = largest_of(peaks);
  if (peak == -infinity)
    fail("none of the {} tokens has a finite logit", logits.size());
  return peak;
}

/// Moves the largest logits to the front, and notes their tokens in `kept`.
std::span<float> Sampler::keep_top_k(std::span<float> logits) {
  const size_t k = settings.top_k;
  // At least k logits reach the k-th largest peak, and few more than k do.
  scratch = peaks;
  const float bound = k <= peaks.size() ? kth_largest(scratch, k) : -infinity;
  scratch.clear();
  kept.clear();
  for (size_t block = 0; block < peaks.size(); ++block) {
    if (peaks[block] < bound)
      continue;
    const size_t start = block * block_size;
    for (size_t i = start; i < std::min(start + block_size, logits.size()); ++i) {
      if (logits[i] >= bound) {
        kept.push_back(i);
        scratch.push_back(logits[i]);
      }
    }
  }
  const float least = kth_largest(scratch, k);
  std::erase_if(kept, [&](TokenId token) { return logits[token] < least; });
  for (size_t i = 0; i < kept.size(); ++i)
    logits[i] = logits[kept[i]];
  return logits.first(kept.size());
}

/// Top-p without sorting: a token is in the nucleus if the likelier ones sum to less than p. A draw
/// outside it is repeated among those likelier ones, which on average halves their mass.
size_t Sampler::draw(std::span<const float> probabilities, float least) {
  least = std::max(least, std::numeric_limits<float>::min());
  double mass = mass_from(least, probabilities);
  while (true) {
    // Float's 24 bits would be too coarse for the rare tokens, and 40 stay clear of rounding.
    const double uniform = static_cast<double>(random.bits() >> 24) * 0x1p-40;
    const size_t pick = locate(uniform * mass, least, probabilities);
    if (settings.top_p == 1)
      return pick;
    least = std::nextafter(probabilities[pick], infinity);
    mass = mass_from(least, probabilities);
    if (mass < settings.top_p || mass == 0)
      return pick;
  }
}

} // namespace nntrainer
