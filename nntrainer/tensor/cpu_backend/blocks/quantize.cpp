#include "nntrainer/tensor/cpu_backend/blocks/codec.h"
#include "nntrainer/tensor/cpu_backend/blocks/group_factors.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace nntrainer {
namespace {

/// No half-precision scale reaches beyond this, and below it the searches' sums stay finite.
constexpr float largest_searched = 3e8f;

/// The first value of the largest magnitude, with its sign.
float peak_of(std::span<const float> x) {
  return *std::ranges::max_element(x, {}, [](float value) { return std::abs(value); });
}

/// 1 / x, or 0 where that would overflow.
float inverse_of(float x) { return std::isnormal(x) ? 1 / x : 0; }

/// The whole number in [low, high] that is nearest to x, with ties to even.
float nearest(float x, float low, float high) {
  constexpr float no_fraction = 0x1.8p23f; // floats of this size are whole numbers
  return std::clamp(x, low, high) + no_fraction - no_fraction;
}

/// The level of `x` on a grid of `step`. Any level would do where the step is zero.
int level_of(float x, float step, float low, float high) {
  return step == 0 ? 0 : static_cast<int>(nearest(x / step, low, high));
}

/// The step that best fits 16 values to the levels -32 to 31, in an error weighted by x².
float search_step(std::span<const float, 16> x) {
  const float peak = peak_of(x);
  if (std::abs(peak) < 1e-15f)
    return 0;
  float best_step = 0, best_gain = 0;
  // Each trial puts the peak a few tenths of a level beside -32, rounds, and refits the step.
  for (int tenths : {0, -9, -8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
    const float inverse = -(32 + 0.1f * tenths) / peak;
    float sum_xl = 0, sum_ll = 0;
    for (float value : x) {
      const float level = nearest(inverse * value, -32, 31), weight = value * value;
      sum_xl += weight * value * level;
      sum_ll += weight * level * level;
    }
    const float step = sum_xl / sum_ll;
    if (step * sum_xl > best_gain) {
      best_gain = step * sum_xl;
      best_step = step;
    }
  }
  return best_step;
}

/// The values step * level + offset.
struct Grid {
  float step, offset;
};

/// The grid of 16 levels, starting at or below zero, that best fits 32 values, in an error
/// weighted by rms(x) + |x|.
Grid search_grid(std::span<const float, 32> x) {
  const float low = std::min(0.f, std::ranges::min(x)), high = std::ranges::max(x);
  if (high - low < 1e-15f)
    return {0, low};

  const float rms = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.f) / 32);
  std::array<float, 32> weights, levels;
  float sum_w = 0, sum_x = 0;
  for (size_t e = 0; e < 32; ++e) {
    weights[e] = rms + std::abs(x[e]);
    sum_w += weights[e];
    sum_x += weights[e] * x[e];
  }
  const auto spread_over = [&](float steps, float from) {
    const float inverse = steps * inverse_of(high - from);
    for (size_t e = 0; e < 32; ++e)
      levels[e] = nearest(inverse * (x[e] - from), 0, 15);
  };
  const auto error_of = [&](Grid grid) {
    float sum = 0;
    for (size_t e = 0; e < 32; ++e) {
      const float miss = grid.step * levels[e] + grid.offset - x[e];
      sum += weights[e] * miss * miss;
    }
    return sum;
  };

  Grid best{(high - low) / 15, low};
  spread_over(15, low);
  float best_error = error_of(best);
  for (int tenths = 0; tenths <= 20; ++tenths) {
    spread_over(14 + 0.1f * tenths, best.offset);
    float sum_l = 0, sum_ll = 0, sum_xl = 0;
    for (size_t e = 0; e < 32; ++e) {
      const float weighted = weights[e] * levels[e];
      sum_l += weighted;
      sum_ll += weighted * levels[e];
      sum_xl += weighted * x[e];
    }
    const float determinant = sum_w * sum_ll - sum_l * sum_l;
    if (determinant <= 0)
      continue;
    Grid fit{(sum_w * sum_xl - sum_x * sum_l) / determinant,
             (sum_ll * sum_x - sum_l * sum_xl) / determinant};
    if (fit.offset > 0)
      fit = {sum_xl / sum_ll, 0};
    if (const float error = error_of(fit); error < best_error) {
      best = fit;
      best_error = error;
    }
  }
  return best;
}

} // namespace

bool quantize(const float *x, BlockQ8_0 &block) {
  const float scale = std::abs(peak_of({x, 32})) / 127, inverse = inverse_of(scale);
  block.scale = to_half(scale);
  for (size_t e = 0; e < 32; ++e)
    block.levels[e] = static_cast<int8_t>(std::round(x[e] * inverse));
  return is_finite_half(block.scale);
}

bool quantize(const float *x, BlockQ4_0 &block) {
  const float scale = peak_of({x, 32}) / -8, inverse = inverse_of(scale);
  const auto level = [&](size_t e) {
    return static_cast<int>(std::min(x[e] * inverse + 8.5f, 15.f));
  };
  block.scale = to_half(scale);
  for (size_t e = 0; e < 16; ++e)
    block.nibbles[e] = level(e) | level(e + 16) << 4;
  return is_finite_half(block.scale);
}

bool quantize(const float *x, BlockQ8_K &block) {
  block = {};
  const float inverse = -127 / peak_of({x, 256});
  if (std::isinf(inverse))
    return true;
  block.scale = 1 / inverse;
  for (size_t e = 0; e < 256; ++e) {
    block.levels[e] = static_cast<int8_t>(nearest(inverse * x[e], -127, 127));
    block.sums[e / 16] += block.levels[e];
  }
  return true;
}

bool quantize(const float *x, BlockQ6_K &block) {
  if (std::abs(peak_of({x, 256})) > largest_searched)
    return false;
  std::array<float, 16> steps;
  for (size_t g = 0; g < 16; ++g)
    steps[g] = search_step(std::span<const float, 16>{x + 16 * g, 16});

  const float scale = peak_of(steps) / -128;
  block = {.scale = to_half(scale)};
  if (!is_finite_half(block.scale))
    return false;
  for (size_t g = 0; g < 16; ++g)
    block.factors[g] = static_cast<int8_t>(level_of(steps[g], scale, -128, 127));
  for (size_t e = 0; e < 256; ++e) {
    const size_t g = e / 16, a = e / 128, t = e / 32 % 4, l = e % 32;
    const int level = level_of(x[e], from_half(block.scale) * block.factors[g], -32, 31) + 32;
    block.nibbles[64 * a + 32 * (t % 2) + l] |= (level & 15) << t / 2 * 4;
    block.pairs[32 * a + l] |= level >> 4 << 2 * t;
  }
  return true;
}

bool quantize(const float *x, BlockQ4_K &block) {
  if (std::abs(peak_of({x, 256})) > largest_searched)
    return false;
  std::array<Grid, 8> grids;
  float scale = 0, min_scale = 0;
  for (size_t g = 0; g < 8; ++g) {
    grids[g] = search_grid(std::span<const float, 32>{x + 32 * g, 32});
    scale = std::max(scale, grids[g].step / 63);
    min_scale = std::max(min_scale, -grids[g].offset / 63);
  }

  block = {.scale = to_half(scale), .min_scale = to_half(min_scale)};
  if (!is_finite_half(block.scale) || !is_finite_half(block.min_scale))
    return false;
  GroupFactors groups;
  for (size_t g = 0; g < 8; ++g) {
    groups.factor[g] = level_of(grids[g].step, scale, 0, 63);
    groups.min[g] = level_of(-grids[g].offset, min_scale, 0, 63);
    const float step = from_half(block.scale) * groups.factor[g];
    const float min = from_half(block.min_scale) * groups.min[g];
    for (size_t l = 0; l < 32; ++l)
      block.nibbles[g / 2 * 32 + l] |= level_of(x[32 * g + l] + min, step, 0, 15) << g % 2 * 4;
  }
  groups.write(block.factors);
  return true;
}

} // namespace nntrainer
