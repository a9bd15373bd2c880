// Recognises softmax(scale · Q·Kᵀ + mask)·V, from the second product backwards.

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/operators/reductions.h"
#include "nntrainer/formats/onnx/terms/arithmetic.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <cmath>

namespace nntrainer::onnx {
namespace {

/// A score this low is left as it is by adding a real one, and gets no share of a softmax.
constexpr double hidden = -1e9;
/// Of a chain of nodes that is followed.
constexpr size_t most_links = 6;

/// One input of a node.
struct Link {
  Link(const Call &call, size_t index) : call{call}, index{index} {}

  const Term &term() const { return call->input(index); }
  std::optional<Call> source(std::string_view op) const { return call->source(index, op); }
  void go_to(const Call &next, size_t input) {
    call.emplace(next);
    index = input;
  }

  std::optional<Call> call;
  size_t index;
};

/// Steps back over a node that changes nothing: a conversion, or a guard against NaN.
bool skip_identity(Link &link) {
  for (const auto &[op, index] :
       {std::pair{"Cast", 0}, {"Identity", 0}, {"Dropout", 0}, {"Where", 2}})
    if (const auto node = link.source(op); node && is_same_flow(link.term(), node->input(index))) {
      link.go_to(*node, index);
      return true;
    }
  return false;
}

/// Steps back over a multiplication by a number, which goes into `scale`.
bool skip_factor(Link &link, double &scale) {
  for (const auto &[op, side] : {std::pair{"Mul", 0}, {"Mul", 1}, {"Div", 0}}) {
    const auto node = link.source(op);
    const auto number = node ? plain_number(node->input(1 - side)) : std::nullopt;
    if (number && node->input(side).dims == link.term().dims) {
      scale *= node->node.op == "Div" ? 1 / *number : *number;
      link.go_to(*node, side);
      return true;
    }
  }
  return false;
}

void skip_factors(Link &link, double &scale) {
  for (size_t i = 0; i < most_links && (skip_identity(link) || skip_factor(link, scale));)
    ++i;
}

/// Whether the link is Q·Kᵀ, perhaps scaled and masked. It only looks.
bool leads_to_product(Link link, size_t depth = 0) {
  double scale = 1;
  skip_factors(link, scale);
  if (link.source("MatMul"))
    return true;
  for (const auto &[op, side] : {std::pair{"Add", 0}, {"Add", 1}, {"Where", 1}, {"Where", 2}})
    if (const auto node = link.source(op);
        node && depth < 3 && leads_to_product({*node, static_cast<size_t>(side)}, depth + 1))
      return true;
  return false;
}

/// Steps back over a mask, and returns it as something to add to the scores.
std::optional<Term> skip_mask(Link &link) {
  const auto has_scores = [&](const Call &node, size_t side) {
    return node.input(side).dims == link.term().dims && !node.input(side).is_constant() &&
           leads_to_product({node, side});
  };
  for (const size_t side : {0, 1}) {
    if (const auto sum = link.source("Add"); sum && has_scores(*sum, side)) {
      link.go_to(*sum, side);
      return sum->input(1 - side);
    }
    if (const auto choice = link.source("Where"); choice && has_scores(*choice, 1 + side)) {
      const auto fill = uniform_value(choice->input(2 - side));
      if (!fill || *fill > hidden)
        return {};
      link.go_to(*choice, 1 + side);
      const Term shown = filled(choice->network, {}, 0), low = filled(choice->network, {}, *fill);
      return chosen(choice->input(0), side == 0 ? shown : low, side == 0 ? low : shown);
    }
  }
  return {};
}

bool is_causal(const Term &mask, int64_t queries, int64_t keys) {
  if (!mask.is_constant() || mask.dims.back() != keys || mask.dims[mask.rank() - 2] != queries)
    return false;
  for (int64_t i = 0; const double value : values_of(mask)) {
    if (i % keys <= i / keys % queries ? value != 0 : !(value <= hidden))
      return false;
    ++i;
  }
  return true;
}

/// Query, key and value are [.., tokens, width], and all axes before those count as heads.
struct Attention {
  Term query, key, value;
  std::optional<Term> mask;
  double scale;

  bool fits_layer() const {
    const size_t rank = query.rank();
    for (const Term *x : {&query, &key, &value})
      if (x->is_constant() || rank < 2 || x->rank() != rank || x->batch != query.batch ||
          !std::equal(x->dims.begin(), x->dims.end() - 2, query.dims.begin()))
        return false;
    return (!query.batch || query.batch->axis < rank - 2) &&
           std::isfinite(static_cast<float>(scale));
  }

  Term layer() const {
    const Order by_token = moving(query.rank(), query.rank() - 2, 0);
    const int64_t heads = natural_sizes(query.sample_dims())[0];
    const auto rows = [&](const Term &x) {
      return Sizes{1, x.dims[x.rank() - 2], heads * x.dims.back()};
    };
    Draft draft{"attention", {}, {{"num_heads", listed({heads})}, {"scale", number_text(scale)}}};
    for (const Term *x : {&query, &value, &key})
      draft.inputs.push_back(arranged(transposed(*x, by_token), rows(*x)));
    if (mask && plain_number(*mask) != 0)
      add_mask(draft, heads);

    Term result = query;
    result.dims.back() = value.dims.back();
    const Outlet outlet = query.network->add(std::move(draft), rows(result));
    result = transposed(result, by_token);
    return transposed(flow(result, result.dims, outlet), inverse(by_token));
  }

private:
  void add_mask(Draft &draft, int64_t heads) const {
    const size_t rank = query.rank();
    const int64_t keys = key.dims[rank - 2];
    Term m = with_rank(*mask, rank);
    if (is_causal(m, query.dims[rank - 2], keys))
      return draft.settings.push_back({"causal_mask", "true"});

    common_batch(std::array{query, m});
    if (m.is_constant())
      m = sample_of(m, query.batch);
    const int64_t own_heads = natural_sizes(m.sample_dims())[0];
    Integers dims = own_heads == 1 || own_heads == heads ? m.dims
                    : m.batch                            ? query.dims
                                                         : query.sample_dims();
    dims[rank - 2] = m.dims[rank - 2];
    m = expanded(m, with(dims, rank - 1, keys));
    const Sizes sizes = natural_sizes(m.sample_dims());
    draft.inputs.push_back(m.is_constant()
                               ? constant_layer(m, sizes, draft.inputs[0], Copies::ForEachSample)
                               : arranged(m, sizes));
  }
};

} // namespace

std::optional<Term> fused_attention(const Call &call) {
  if (call.node.op != "MatMul" || !call.known(0) || !call.known(1) || call.input(0).is_constant())
    return {};
  Link link{call, 0};
  for (size_t i = 0; i < most_links && skip_identity(link);)
    ++i;
  const auto softmax = link.source("Softmax");
  if (!softmax || softmax_axis(*softmax) + 1 != link.term().rank())
    return {};

  link.go_to(*softmax, 0);
  std::optional<Term> mask;
  for (size_t i = 0; i < most_links; ++i)
    if (const auto more = skip_mask(link))
      mask = mask ? *mask + *more : *more;
    else if (!skip_identity(link))
      break;
  double scale = 1;
  skip_factors(link, scale);
  const auto scores = link.source("MatMul");
  if (!scores)
    return {};

  Link query{*scores, 0}, key{*scores, 1};
  skip_factors(query, scale);
  skip_factors(key, scale);
  const size_t rank = key.term().rank();
  if (rank < 2 || query.term().rank() != rank)
    return {};
  const Term keys = transposed(key.term(), moving(rank, rank - 1, rank - 2));
  const Attention attention{as_flow(query.term(), keys), keys, call.input(1), mask, scale};
  if (!attention.fits_layer() || attention.value.dims[rank - 2] != attention.key.dims[rank - 2])
    return {};
  return attention.layer();
}

} // namespace nntrainer::onnx
