#pragma once

#include "nntrainer/layers/layer.h"

namespace nntrainer {

/// Which tokens of a step go to which expert, and which experts to which team. A team is the work
/// of one thread, where the teams come out even. All of it lives in scratch.
class ExpertRouting {
public:
  ExpertRouting() = default;
  ExpertRouting(Declaration &d, size_t rows, size_t experts, size_t experts_per_token);

  size_t teams() const { return team_count; }

  /// Takes [tokens, experts]. With `hide_others`, the scores that were not chosen become -∞.
  void choose(const Step &s, const Tensor &scores, bool hide_others) const;
  /// After `choose`. Returns whether no team has much more work than the mean.
  bool form_teams(const Step &s) const;

  std::span<const int32_t> tokens_of(const Step &s, size_t expert) const;
  /// Those that have tokens.
  std::span<const int32_t> experts_of(const Step &s, size_t team) const;

private:
  size_t experts_per_token = 0, team_count = 1;
  /// Each row of the last two holds a count, and then that many numbers.
  Slot ranking, tokens, members;
};

} // namespace nntrainer
