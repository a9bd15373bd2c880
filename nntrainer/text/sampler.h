#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/text/token.h"

#include <span>
#include <vector>

namespace nntrainer {

/// The defaults draw from the model's distribution as it is.
struct Sampling {
  float temperature = 1; ///< 0 takes the likeliest token
  size_t top_k = 0;      ///< 0 keeps all
  float top_p = 1;
  float min_p = 0; ///< relative to the likeliest token
  float repetition_penalty = 1;
  uint64_t seed = 0;
};

/// Picks tokens as transformers does: repetition penalty, temperature, top-k, top-p, min-p, and
/// then a draw. Tokens of equal logits pass or fail a filter together.
class Sampler {
public:
  explicit Sampler(const Sampling &settings);

  /// Overwrites `logits`, where minus infinity rules a token out. Each token in `history` (the
  /// prompt and the output so far) is penalised once, however often it occurs.
  TokenId next(std::span<float> logits, std::span<const TokenId> history);

private:
  void penalise(std::span<float> logits, std::span<const TokenId> history);
  float find_peaks(std::span<const float> logits);
  std::span<float> keep_top_k(std::span<float> logits);
  size_t draw(std::span<const float> probabilities, float least);

  Sampling settings;
  Random random;
  std::vector<float> peaks; ///< the largest logit of each block
  std::vector<float> scratch;
  std::vector<TokenId> kept; ///< the tokens that top-k left
};

} // namespace nntrainer
