#pragma once

#include "nntrainer/tensor/cpu_backend/generic/lanes.h"

// Each function is good to a few ulps with or without fused multiply-adds, and passes NaN on.
namespace nntrainer {
namespace {
namespace math {

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");
/// ln 2 in two parts. The first is so short that its product with an exponent is exact.
constexpr float ln2_high = 0.693359375f, ln2_low = -2.12194440e-4f;

template <Vector V> V clamp(V x, float low, float high) { return min(V{high}, max(V{low}, x)); }

template <Vector V> V negate(V x) { return from_bits<V>(bits_of(x) ^ 0x80000000u); }

template <Vector V> V copy_sign(V magnitude, V sign) {
  return from_bits<V>(bits_of(abs(magnitude)) | (bits_of(sign) & 0x80000000u));
}

/// The coefficients start with that of the highest power.
template <Vector V, class... Rest> V polynomial(V x, float highest, Rest... rest) {
  V sum{highest};
  ((sum = fma(sum, x, V{rest})), ...);
  return sum;
}

/// e^x = 2^n * (1 + fraction).
template <Vector V> struct SplitExp {
  explicit SplitExp(V x) {
    // Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits.
    const V rounder{0x1.8p23f};
    const V shifted = fma(x, V{1.44269504f}, rounder), whole = shifted - rounder;
    const V r = fma(whole, V{-ln2_low}, fma(whole, V{-ln2_high}, x));
    n = bits_of(shifted) - bits_of(rounder);
    // Taylor's series: |r| is at most ln 2 / 2, so the next term is below 6e-9.
    fraction =
        fma(r * r, polynomial(r, 1.f / 5040, 1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 0.5f), r);
  }

  typename V::Bits n;
  V fraction;
};

template <Vector V> [[gnu::always_inline]] inline V exp(V x) {
  const SplitExp<V> split{clamp(x, -105, 89)};
  // 2^n as two factors, whose product overflows and underflows just where the result must.
  const auto biased = split.n + 254u, half = biased >> 1;
  const V first = from_bits<V>(half << 23), second = from_bits<V>((biased - half) << 23);
  return fma(split.fraction, first, first) * second;
}

/// 2^x for x up to 0, in half the instructions of `exp`. Below -126.5 it is exactly 0.
template <Vector V> V exp2_up_to_one(V x) {
  x = max(V{-127.f}, x);
  // The sum rounds to an integer, and leaves the biased exponent in the low bits.
  const V rounder{0x1.8p23f + 127}, shifted = x + rounder;
  // A minimax fit on [-1/2, 1/2], with a relative error of 9e-8.
  return polynomial(x - (shifted - rounder), 0.00132647352f, 0.00967151753f, 0.0555073377f,
                    0.24022242f, 0.693146978f, 1.f) *
         from_bits<V>(bits_of(shifted) << 23);
}

/// e^x - 1, for x up to 88.
template <Vector V> [[gnu::always_inline]] inline V expm1(V x) {
  const SplitExp<V> split{clamp(x, -87, 88)};
  const V power = from_bits<V>((split.n + 127u) << 23);
  return fma(split.fraction, power, power - V{1.f});
}

template <Vector V> V log(V x) {
  const auto tiny = x < V{0x1p-126f};
  // x = 2^e * (1 + f), with 1 + f between the roots of 1/2 and 2.
  constexpr uint32_t root_half = 0x3f3504f3, one = 0x3f800000, two_to_23 = 0x4b000000;
  const auto bits = bits_of(select(tiny, x * V{0x1p24f}, x)) + (one - root_half);
  const V e =
      from_bits<V>((bits >> 23) | two_to_23) - select(tiny, V{0x1p23f + 151}, V{0x1p23f + 127});
  const V f = from_bits<V>((bits & 0x7fffffu) + root_half) - V{1.f};
  // ln(1 + f) = 2 atanh(s) = 2s + s * tail, and 2s = f - s * f.
  const V s = f / (f + V{2.f}), square = s * s;
  const V tail = square * polynomial(square, 2.f / 9, 2.f / 7, 2.f / 5, 2.f / 3);
  const V y = fma(e, V{ln2_high}, f + fma(s, tail - f, e * V{ln2_low}));
  const V not_positive = select(x == V{0.f}, V{-infinity}, V{not_a_number});
  return select(V{0.f} < x, select(x < V{infinity}, y, x), not_positive);
}

/// ln(1 + x), for a finite x above -1.
template <Vector V> V log1p(V x) {
  const V rounded = V{1.f} + x;
  return log(rounded) + (x - (rounded - V{1.f})) / rounded;
}

template <Vector V> [[gnu::always_inline]] inline V sigmoid(V x) {
  return V{1.f} / (V{1.f} + exp(negate(x)));
}

template <Vector V> [[gnu::always_inline]] inline V tanh(V x) {
  const V m = expm1(abs(x) * V{-2.f});
  return copy_sign(m / (m + V{2.f}), x);
}

/// ln(1 + e^x).
template <Vector V> V softplus(V x) { return max(V{0.f}, x) + log1p(exp(negate(abs(x)))); }

/// sin(2πt), for |t| up to 1/2.
template <Vector V> V sin_of_turns(V t) {
  // Taylor's series: |x| is at most π/2, so the next term is below 7e-10.
  const V x = copy_sign(min(V{0.5f} - abs(t), abs(t)), t) * V{6.28318531f}, square = x * x;
  return fma(x * square,
             polynomial(square, 1.f / 6227020800, -1.f / 39916800, 1.f / 362880, -1.f / 5040,
                        1.f / 120, -1.f / 6),
             x);
}

template <Vector V> V cos_of_turns(V t) { return sin_of_turns(V{0.25f} - abs(t)); }

/// The density of the standard normal distribution.
template <Vector V> V normal_density(V x) { return exp(x * x * V{-0.5f}) * V{0.398942280f}; }

/// Its integral, (1 + erf(x / √2)) / 2, which keeps its relative accuracy in the lower tail.
template <Vector V> [[gnu::always_inline]] inline V normal_cdf(V x) {
  // A minimax fit of the tail over e^(-x²/2), for |x| up to 14.5, where the tail underflows.
  const V t = V{1.f} / fma(abs(x), V{0.25f}, V{1.f});
  const V ratio =
      t * polynomial(t, 0.0251781195f, -0.150126114f, 0.2905007f, -0.199248627f, 0.197158054f,
                     0.0349316411f, 0.103220403f, 0.0985929221f, 0.099792853f);
  const V tail = ratio * exp(x * x * V{-0.5f});
  return select(x < V{0.f}, tail, V{1.f} - tail);
}

} // namespace math
} // namespace
} // namespace nntrainer
