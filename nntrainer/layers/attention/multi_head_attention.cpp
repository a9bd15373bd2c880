#include "nntrainer/layers/activation/dropout.h"
#include "nntrainer/layers/dense/projection.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/attention.h"

#include <cmath>

namespace nntrainer {

enum class ReturnedWeights { None, Before, After };
constexpr auto names_of(ReturnedWeights) { return choices("none", "before", "after"); }

class MultiHeadAttention final : public Layer {
public:
  static constexpr std::string_view type = "multi_head_attention";
  static constexpr std::string_view summary =
      "Projects the inputs query (1:Tq:wq), key (1:Tk:wk) and value (1:Tk:wv), takes "
      "softmax(Q·Kᵀ/√dk + mask)·V for each of H column blocks, and projects the result to "
      "1:Tq:out. The mask is an optional fourth input of H:Tq:Tk, where H and Tq may be 1; a query "
      "whose keys are all at minus infinity attends to nothing. Weights: `query_fc_weight` [wq, "
      "H·dk], `key_fc_weight` [wk, H·dk], `value_fc_weight` [wv, H·dv] and `fc_weight` [H·dv, "
      "out], each followed by its `_bias`, which follows the `weight_` properties too.";

  struct Options : WeightOptions {
    size_t num_heads = 1;
    std::optional<size_t> projected_key_dim, projected_value_dim, output_shape;
    float dropout_rate = 0;
    ReturnedWeights return_attention_weight = ReturnedWeights::None;
    bool average_attention_weight = true;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{"num_heads", &Options::num_heads, at_least(1), "H"},
          Property{"projected_key_dim", &Options::projected_key_dim, at_least(1),
                   "dk; without it wq / H"},
          Property{"projected_value_dim", &Options::projected_value_dim, at_least(1),
                   "dv; without it dk"},
          Property{"output_shape", &Options::output_shape, at_least(1), "out; without it wq"},
          Property{"dropout_rate", &Options::dropout_rate, between(0, 1),
                   "Drops from the softmax in training; off up to 0.001"},
          Property{"return_attention_weight", &Options::return_attention_weight,
                   "Makes the softmax, before or after dropout, a second output of H:Tq:Tk"},
          Property{"average_attention_weight", &Options::average_attention_weight,
                   "That output is the mean over the heads, 1:Tq:Tk"}},
      weight_properties);

  explicit MultiHeadAttention(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(3, 4);
    for (Branch *branch : {&query, &key, &value})
      branch->input = d.input();
    if (d.input_count() == 4)
      mask = d.input();
    check_inputs(d);

    const Shape q = d.shape(query.input);
    const size_t heads = options.num_heads, keys = d.shape(key.input)[2];
    const size_t key_dim = options.projected_key_dim.value_or(q[3] / heads);
    const size_t value_dim = options.projected_value_dim.value_or(key_dim);
    const size_t out = options.output_shape.value_or(q[3]);
    scale = 1 / std::sqrt(static_cast<float>(key_dim));

    declare_branch(d, query, "query_fc", heads * key_dim);
    declare_branch(d, key, "key_fc", heads * key_dim);
    declare_branch(d, value, "value_fc", heads * value_dim);
    to_output = declare_projection(d, "fc", heads * value_dim, out);

    context = d.scratch(q.with(3, heads * value_dim), Pass::Forward);
    d_context = d.scratch(d.shape(context), Pass::Backward);
    d.keep_for_gradient_of(to_output.weight, context);
    scratch = d.scratch(ops::attention_scratch(d.cpu(), q[2], keys));
    if (mask)
      d.keep_exact(mask);
    if (effective_dropout_rate(options.dropout_rate) > 0)
      d.needs_whole_batch();

    y = d.output(q.with(3, out));
    if (options.return_attention_weight != ReturnedWeights::None)
      weights = d.output({q[0], options.average_attention_weight ? 1 : heads, q[2], keys});
  }

  void forward(const Step &s) const override {
    for (const Branch *branch : {&query, &key, &value})
      branch->projection.forward(s, s[branch->input].rows(), rows(s, branch->projected));
    ops::attention(s.cpu, operands(s), attention_options(s), {heads(s, context), s[weights]},
                   s[scratch]);
    to_output.forward(s, rows(s, context), s[y].rows());
  }

  void backward(const Step &s) const override {
    to_output.backward(s, rows(s, context), s.grad(y).rows(), rows(s, d_context));

    const auto wanted = [&](const Branch &branch) {
      return branch.needs_gradient(s) ? heads(s, branch.gradient) : Tensor{};
    };
    ops::attention_backward(s.cpu, operands(s), attention_options(s),
                            {heads(s, d_context), s.grad(weights)},
                            {wanted(query), wanted(key), wanted(value), s.grad(mask)}, s[scratch]);

    for (const Branch *branch : {&query, &key, &value})
      branch->projection.backward(s, s[branch->input].rows(), rows(s, branch->gradient),
                                  rows_if_any(s.grad(branch->input)));
  }

private:
  /// The way from one input to its heads.
  struct Branch {
    Slot input, projected, gradient;
    Projection projection;

    bool needs_gradient(const Step &s) const { return s.grad(input) || projection.trains(s); }
  };

  void check_inputs(const Declaration &d) const {
    for (Slot input : {query.input, key.input, value.input})
      if (d.shape(input)[1] != 1)
        fail("query, key and value must be sequences of rows, 1:T:w, but {}", d.describe(input));
    const Shape q = d.shape(query.input), k = d.shape(key.input);
    for (size_t i = 1; i < d.input_count(); ++i)
      if (d.input_shape(i)[0] != q[0])
        fail("its inputs must have one batch size, but have {} and {}", q[0], d.input_shape(i)[0]);
    if (k[2] != d.shape(value.input)[2])
      fail("key and value must have the same number of rows: {}, {}", d.describe(key.input),
           d.describe(value.input));
    if (!options.projected_key_dim && q[3] % options.num_heads != 0)
      fail("{} heads do not divide the query's width of {}; change num_heads or set "
           "projected_key_dim",
           options.num_heads, q[3]);
    if (!mask)
      return;
    const Shape m = d.shape(mask);
    if ((m[1] != 1 && m[1] != options.num_heads) || (m[2] != 1 && m[2] != q[2]) || m[3] != k[2])
      fail("the mask must be {}:{}:{} (heads:queries:keys; the first two may be 1), but {}",
           options.num_heads, q[2], k[2], d.describe(mask));
  }

  Projection declare_projection(Declaration &d, const std::string &name, size_t in,
                                size_t out) const {
    Projection projection{d.weight(options.weight(name + "_weight", {in, out}))};
    if (!options.disable_bias)
      projection.bias = d.weight(options.weight(name + "_bias", {out}));
    return projection;
  }

  void declare_branch(Declaration &d, Branch &branch, const std::string &name, size_t width) const {
    const Shape in = d.shape(branch.input);
    branch.projection = declare_projection(d, name, in[3], width);
    branch.projected = d.scratch(in.with(3, width), Pass::Forward);
    branch.gradient = d.scratch(in.with(3, width), Pass::Backward);
    d.keep_for_gradient_of(branch.projection.weight, branch.input);
    d.keep_for_backward(branch.projected);
  }

  /// The samples of this step in scratch of b:1:T:(H·d).
  Tensor current(const Step &s, Slot slot) const { return s[slot].slice(0, 0, s[y].size(0)); }
  Tensor rows(const Step &s, Slot slot) const { return current(s, slot).rows(); }
  Tensor heads(const Step &s, Slot slot) const {
    return current(s, slot).at(1, 0).split_axis(2, options.num_heads).swapped(1, 2);
  }

  ops::AttentionInputs operands(const Step &s) const {
    return {heads(s, query.projected), heads(s, key.projected), heads(s, value.projected), s[mask]};
  }

  ops::AttentionOptions attention_options(const Step &s) const {
    return {.scale = scale,
            .dropout_rate = s.training ? effective_dropout_rate(options.dropout_rate) : 0,
            .random = s.random(),
            .weights_after_dropout = options.return_attention_weight == ReturnedWeights::After};
  }

  Options options;
  float scale = 1;
  Branch query, key, value;
  Projection to_output;
  Slot mask, y, weights, context, d_context, scratch;
};

template LayerType layer_type<MultiHeadAttention>();

} // namespace nntrainer
