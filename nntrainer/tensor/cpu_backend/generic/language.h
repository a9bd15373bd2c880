#pragma once

#include "nntrainer/tensor/cpu_backend/generic/activation_functions.h"
#include "nntrainer/tensor/cpu_backend/generic/gemm_traits.h"
#include "nntrainer/tensor/cpu_backend/language.h"

namespace nntrainer {
namespace {
namespace language {

template <Vector V>
[[gnu::flatten]] void swiglu(SwigluForm form, const float *gate, const float *value, float *y,
                             size_t n) {
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const V g = min(V{form.limit}, V::load(gate + i, lanes));
    const V v = math::clamp(V::load(value + i, lanes), -form.limit, form.limit) + V{form.shift};
    (activation::gated(g, math::sigmoid(g * V{form.alpha})) * v).store(y + i, lanes);
  });
}

template <Vector V>
[[gnu::flatten]] void swiglu_backward(SwigluForm form, const float *gate, const float *value,
                                      const float *dy, float *d_gate, float *d_value, size_t n) {
  const V limit{form.limit}, zero{0.f};
  for_each_vector<V>(n, [&](size_t i, auto lanes) {
    const V raw_gate = V::load(gate + i, lanes), raw_value = V::load(value + i, lanes);
    const V d = V::load(dy + i, lanes), g = min(limit, raw_gate), logit = g * V{form.alpha};
    const V v = math::clamp(raw_value, -form.limit, form.limit) + V{form.shift};
    const V opened = activation::gated(g, math::sigmoid(logit));
    select(limit < raw_gate, zero, activation::Swish<V>::gradient(logit, d * v))
        .store(d_gate + i, lanes);
    select(limit < abs(raw_value), zero, d * opened).store(d_value + i, lanes);
  });
}

template <size_t bytes> struct LanePairs {
  typedef uint64_t Type __attribute__((vector_size(bytes)));
};

/// Each even lane exchanged with the next.
template <Vector V> V swap_neighbours(V v) {
  const auto pairs = __builtin_bit_cast(typename LanePairs<sizeof(V)>::Type, v.raw);
  return from_bits<V>(__builtin_bit_cast(typename V::Bits, pairs << 32 | pairs >> 32));
}

template <Vector V>
[[gnu::flatten]] void rotate(const Rotation &rotation, const float *x, float *y) {
  const Rotation r = rotation; // a copy, which no store can change
  const auto for_each_head = [&](size_t first, V turns, const auto &turn) {
    const V cosine = math::cos_of_turns(turns) * V{r.gain};
    const V sine = math::sin_of_turns(turns) * V{r.gain};
    for (size_t head = 0; head < r.heads; ++head)
      turn(head * r.head_size + first, cosine, sine);
  };
  const auto turn_apart = [&](size_t first, size_t distance, V turns, auto lanes) {
    for_each_head(first, turns, [&](size_t i, V cosine, V sine) {
      const V a = V::load(x + i, lanes), b = V::load(x + i + distance, lanes);
      (a * cosine - b * sine).store(y + i, lanes);
      fma(a, sine, b * cosine).store(y + i + distance, lanes);
    });
  };

  if (!r.interleaved)
    for_each_vector<V>(r.pairs, [&](size_t k, auto lanes) {
      turn_apart(k, r.pairs, V::load(r.turns + k, lanes), lanes);
    });
  else if constexpr (V::width == 1)
    for (size_t k = 0; k < 2 * r.pairs; k += 2)
      turn_apart(k, 1, V{r.turns[k + 1]}, Whole{});
  else
    for_each_vector<V>(2 * r.pairs, [&](size_t k, auto lanes) {
      for_each_head(k, V::load(r.turns + k, lanes), [&](size_t i, V cosine, V sine) {
        const V v = V::load(x + i, lanes);
        fma(swap_neighbours(v), sine, v * cosine).store(y + i, lanes);
      });
    });
}

template <Vector V> V largest_in_column(const float *scores, size_t keys, V floor) {
  // Four maxima take turns, so that none waits for the one before.
  V peaks[4]{floor, floor, floor, floor};
  for (size_t key = 0; key < keys; key += 4)
    unrolled<4>([&](size_t i) {
      peaks[i] = max(V::load(scores + smaller(key + i, keys - 1) * query_columns), peaks[i]);
    });
  return max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3]));
}

template <Vector V>
[[gnu::flatten]] void weigh_scores(ScoreTile tile, RunningSoftmax softmax, size_t head_size) {
  for (size_t column = 0; column < tile.queries; column += V::width) {
    float *scores = tile.scores + column, *context = softmax.context + column;
    const V before = V::load(softmax.largest + column);
    const V largest = largest_in_column(scores, tile.keys, before);
    V sum{0.f};
    for (size_t key = 0; key < tile.keys; ++key, scores += query_columns) {
      const V weight = math::exp2_up_to_one(V::load(scores) - largest);
      weight.store(scores);
      sum = sum + weight;
    }
    const V kept = math::exp2_up_to_one(before - largest);
    largest.store(softmax.largest + column);
    fma(V::load(softmax.sums + column), kept, sum).store(softmax.sums + column);
    for (size_t row = 0; row < head_size; ++row, context += query_columns)
      (V::load(context) * kept).store(context);
  }
}

template <Vector V>
[[gnu::flatten]] void weigh_scores_backward(ScoreTile tile, float *gradients, const float *largest,
                                            const float *shares, const float *means) {
  for (size_t column = 0; column < tile.queries; column += V::width) {
    const V peak = V::load(largest + column), share = V::load(shares + column);
    const V mean = V::load(means + column);
    for (size_t i = column; i < tile.keys * query_columns; i += query_columns) {
      const V p = math::exp2_up_to_one(V::load(tile.scores + i) - peak) * share;
      p.store(tile.scores + i);
      (p * (V::load(gradients + i) - mean)).store(gradients + i);
    }
  }
}

} // namespace language

template <Vector V> consteval LanguageKernels language_kernels() {
  return {.swiglu = language::swiglu<V>,
          .swiglu_backward = language::swiglu_backward<V>,
          .rotate = language::rotate<V>,
          .weigh_scores = language::weigh_scores<V>,
          .weigh_scores_backward = language::weigh_scores_backward<V>};
}

} // namespace
} // namespace nntrainer
