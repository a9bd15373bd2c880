#pragma once

#include <cstddef>

namespace nntrainer {

/// y = g·σ(alpha·g)·(v + shift), for g = min(gate, limit) and v = value clamped to ±limit.
struct SwigluForm {
  float alpha, limit, shift;
};

/// Turns pairs of values in each head of one token, and multiplies them by `gain`.
struct Rotation {
  size_t heads, head_size, pairs;
  /// Pair k is the values 2k and 2k + 1; otherwise it is k and k + `pairs`.
  bool interleaved;
  /// Angles in whole turns, within ±1/2. Interleaved pairs have two each: minus theirs, and theirs.
  const float *turns;
  float gain;
};

/// Attention takes this many queries at once. They are the columns of its matrices, so that a
/// softmax never sums across the lanes of a vector.
constexpr size_t query_columns = 64;

/// The softmax of each query over the keys so far. Scores count in powers of two.
struct RunningSoftmax {
  float *largest; ///< finite, also before the first key
  float *sums;    ///< of 2^(score - largest)
  float *context; ///< the values, summed with those weights
};

/// Some keys' scores, with a row of `query_columns` for each key. `queries` is whole vectors.
struct ScoreTile {
  float *scores;
  size_t keys, queries;
};

struct LanguageKernels {
  /// y may be either input.
  void (*swiglu)(SwigluForm form, const float *gate, const float *value, float *y, size_t n);
  /// Each gradient may be any of the inputs.
  void (*swiglu_backward)(SwigluForm form, const float *gate, const float *value, const float *dy,
                          float *d_gate, float *d_value, size_t n);

  /// y may be x. The values of a head that are in no pair are not written.
  void (*rotate)(const Rotation &rotation, const float *x, float *y);

  /// Turns scores into weights and counts them in. The `head_size` rows of the context are brought
  /// to the new `largest`, ready for the caller to add the weighted values.
  void (*weigh_scores)(ScoreTile tile, RunningSoftmax softmax, size_t head_size);
  /// Turns scores into the probabilities p = 2^(score - largest) * share, and `gradients` from
  /// those of p into p * (gradient - mean). The last three have a value for each query.
  void (*weigh_scores_backward)(ScoreTile tile, float *gradients, const float *largest,
                                const float *shares, const float *means);
};

} // namespace nntrainer
