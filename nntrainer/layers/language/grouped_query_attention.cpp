#include "nntrainer/layers/language/tokens.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/causal_attention.h"

#include <cmath>

namespace nntrainer {

class GroupedQueryAttention final : public Layer {
public:
  static constexpr std::string_view type = "grouped_query_attention";
  static constexpr std::string_view summary =
      "Causal softmax(scale·Q·Kᵀ)·V for each head. The inputs are query (1:T:num_heads·d), key and "
      "value (1:T:num_kv_heads·d), and the output has the query's shape. Consecutive query heads "
      "share a head of keys and values. When generating, it keeps those in FP16.";

  struct Options {
    size_t heads = 0;
    std::optional<size_t> key_heads;
    size_t window = 0;
    std::optional<float> scale;
    bool sinks = false;
  };
  static constexpr std::tuple properties{
      Property{"num_heads", &Options::heads, required(at_least(1)), "Heads of the query"},
      Property{"num_kv_heads", &Options::key_heads, at_least(1),
               "Heads of key and value; by default `num_heads`"},
      Property{"window", &Options::window,
               "A query sees this many tokens, its own included; 0 for all"},
      Property{"scale", &Options::scale, above(0), "By default 1/√d"},
      Property{"sinks", &Options::sinks,
               "Adds the weight `sinks` [num_heads]: a score in each softmax that has no value"}};

  explicit GroupedQueryAttention(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(3);
    query = token_input(d);
    key = token_input(d);
    value = token_input(d);
    const Shape in = d.shape(query);
    const size_t heads = options.heads, key_heads = options.key_heads.value_or(heads);
    if (heads % key_heads != 0)
      fail("num_heads = {} must be a multiple of num_kv_heads = {}", heads, key_heads);
    if (in[3] % heads != 0)
      fail("the query's width must be a multiple of num_heads = {}, but {}", heads,
           d.describe(query));
    head_size = in[3] / heads;
    for (Slot slot : {key, value})
      if (const Shape wanted = in.with(3, key_heads * head_size); d.shape(slot) != wanted)
        fail("key and value must be {}, for {} heads of {}, but {}", wanted.sample_text(),
             key_heads, head_size, d.describe(slot));

    y = d.output(in);
    if (options.sinks)
      sinks = d.weight({.name = "sinks", .shape = {heads}});
    attention = {options.scale.value_or(1 / std::sqrt(static_cast<float>(head_size))),
                 options.window};

    const Shape queries{in[0], in[2], heads, head_size}, keys = queries.with(2, key_heads);
    scratch = d.scratch(ops::causal_attention_scratch(d.cpu(), queries), Pass::Forward);
    if (d.context() != 0) {
      cached_keys = d.state(ops::cache_shape(keys, d.context()), DataType::FP16);
      cached_values = d.state(ops::cache_shape(keys, d.context()), DataType::FP16);
      return;
    }
    totals = d.saved(queries.with(3, 2));
    backward_scratch =
        d.scratch(ops::causal_attention_backward_scratch(d.cpu(), queries, keys), Pass::Backward);
    for (Slot slot : {query, key, value, y})
      d.keep_for_backward(slot);
  }

  void forward(const Step &s) const override {
    if (cached_keys)
      ops::cached_attention(s.cpu, inputs(s), attention, {s[cached_keys], s[cached_values]},
                            s.sequences(s[query]).position, heads(s, s[y]), s[scratch]);
    else
      ops::causal_attention(s.cpu, inputs(s), attention, heads(s, s[y]), s[totals], s[scratch]);
  }

  void backward(const Step &s) const override {
    const ops::CausalInputs gradients{heads(s, s.grad(query)), heads(s, s.grad(key)),
                                      heads(s, s.grad(value)), s.grad(sinks)};
    ops::causal_attention_backward(s.cpu, inputs(s), attention, heads(s, s[y]), s[totals],
                                   heads(s, s.grad(y)), gradients, s[backward_scratch]);
  }

private:
  Tensor heads(const Step &s, const Tensor &rows) const { return as_heads(s, rows, head_size); }
  ops::CausalInputs inputs(const Step &s) const {
    return {heads(s, s[query]), heads(s, s[key]), heads(s, s[value]), s[sinks]};
  }

  Options options;
  ops::CausalOptions attention;
  size_t head_size = 0;
  Slot query, key, value, y, sinks, cached_keys, cached_values, totals, scratch, backward_scratch;
};

template LayerType layer_type<GroupedQueryAttention>();

} // namespace nntrainer
