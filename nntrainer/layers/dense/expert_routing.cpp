#include "nntrainer/layers/dense/expert_routing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer {
namespace {

/// Each team has an output of its own, and more would seldom come out even.
constexpr size_t most_teams = 8;

int32_t *row_of(const Tensor &lists, size_t index) {
  return lists.data<int32_t>() + index * lists.stride(0);
}

void clear(const Tensor &lists) {
  for (size_t index = 0; index < lists.size(0); ++index)
    *row_of(lists, index) = 0;
}

void append(const Tensor &lists, size_t index, size_t number) {
  int32_t *row = row_of(lists, index);
  row[++row[0]] = static_cast<int32_t>(number);
}

std::span<const int32_t> list_of(const Tensor &lists, size_t index) {
  const int32_t *row = row_of(lists, index);
  return {row + 1, static_cast<size_t>(row[0])};
}

} // namespace

ExpertRouting::ExpertRouting(Declaration &d, size_t rows, size_t experts, size_t experts_per_token)
    : experts_per_token{experts_per_token},
      team_count{d.cpu().threads() <= most_teams ? d.cpu().threads() : 1},
      ranking{d.scratch({experts}, Pass::Both, DataType::I32)},
      tokens{d.scratch({experts, 1 + rows}, Pass::Both, DataType::I32)},
      members{d.scratch({team_count, 1 + experts}, Pass::Forward, DataType::I32)} {}

void ExpertRouting::choose(const Step &s, const Tensor &scores, bool hide_others) const {
  clear(s[tokens]);
  const std::span order{s[ranking].data<int32_t>(), scores.size(1)};
  for (size_t token = 0; token < scores.size(0); ++token) {
    float *score = &scores(token, 0);
    std::iota(order.begin(), order.end(), 0);
    // NaN comes first, so that it shows in the output and cannot upset the sorting.
    std::ranges::partial_sort(order, order.begin() + experts_per_token, {}, [&](int32_t e) {
      return std::pair{std::isnan(score[e]) ? -INFINITY : -score[e], e};
    });
    for (const int32_t e : order.first(experts_per_token))
      append(s[tokens], e, token);
    if (hide_others)
      for (const int32_t e : order.subspan(experts_per_token))
        score[e] = -INFINITY;
  }
}

bool ExpertRouting::form_teams(const Step &s) const {
  // Reading an expert's weights takes about as long as multiplying this many tokens by them.
  constexpr size_t reading = 6;
  const std::span all{s[ranking].data<int32_t>(), s[ranking].elements()};
  size_t count = 0;
  for (size_t e = 0; e < all.size(); ++e)
    if (!tokens_of(s, e).empty())
      all[count++] = static_cast<int32_t>(e);
  const std::span busy = all.first(count);
  std::ranges::sort(busy, std::greater{}, [&](int32_t e) {
    return std::pair{tokens_of(s, e).size(), e};
  });

  clear(s[members]);
  std::array<size_t, most_teams> room{};
  const std::span loads = std::span{room}.first(team_count);
  for (const int32_t e : busy) {
    const auto least = std::ranges::min_element(loads);
    *least += reading + tokens_of(s, e).size();
    append(s[members], least - loads.begin(), e);
  }
  return 10 * std::ranges::max(loads) * team_count <= 11 * std::reduce(loads.begin(), loads.end());
}

std::span<const int32_t> ExpertRouting::tokens_of(const Step &s, size_t expert) const {
  return list_of(s[tokens], expert);
}

std::span<const int32_t> ExpertRouting::experts_of(const Step &s, size_t team) const {
  return list_of(s[members], team);
}

} // namespace nntrainer
