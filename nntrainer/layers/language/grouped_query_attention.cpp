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
      "share a head of keys and values. When generating, it keeps those in FP16. "
      "A fourth input of 1:1:T may give each token's position: each 0 then starts a text that sees "
      "no other.";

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
    d.expect_inputs(3, d.context() == 0 ? 4 : 3);
    query = token_input(d);
    key = token_input(d);
    value = token_input(d);
    const Shape in = d.shape(query);
    positions = optional_positions(d, 3, query, in[2]);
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
      for_each_text(s, [&](const Text &text) {
        ops::causal_attention(s.cpu, text.of(inputs(s)), attention, text.of(heads(s, s[y])),
                              text.of(s[totals]), s[scratch]);
      });
  }

  void backward(const Step &s) const override {
    const ops::CausalInputs gradients{heads(s, s.grad(query)), heads(s, s.grad(key)),
                                      heads(s, s.grad(value))};
    for_each_text(s, [&](const Text &text) {
      ops::causal_attention_backward(s.cpu, text.of(inputs(s)), attention, text.of(heads(s, s[y])),
                                     text.of(s[totals]), text.of(heads(s, s.grad(y))),
                                     text.of(gradients), s[backward_scratch]);
    });
    // It is a sum over tokens, whichever text they are in.
    if (s.grad(sinks))
      ops::causal_attention_backward(s.cpu, inputs(s), attention, heads(s, s[y]), s[totals],
                                     heads(s, s.grad(y)), {.sinks = s.grad(sinks)},
                                     s[backward_scratch]);
  }

private:
  /// Some tokens of some samples.
  struct Text {
    Tensor of(const Tensor &all) const {
      return all ? all.slice(0, sample, samples).slice(1, first, tokens) : all;
    }
    ops::CausalInputs of(const ops::CausalInputs &all) const {
      return {of(all.query), of(all.key), of(all.value), all.sinks};
    }

    size_t sample, samples, first, tokens;
  };

  void for_each_text(const Step &s, FunctionRef<void(const Text &)> visit) const {
    const size_t samples = s[query].size(0), tokens = s[query].size(2);
    if (!positions)
      return visit({0, samples, 0, tokens});
    for (size_t sample = 0; sample < samples; ++sample)
      for (size_t first = 0, end = 1; end <= tokens; ++end)
        if (end == tokens || s[positions](sample, 0, 0, end) == 0) {
          visit({sample, 1, first, end - first});
          first = end;
        }
  }

  Tensor heads(const Step &s, const Tensor &rows) const { return as_heads(s, rows, head_size); }
  ops::CausalInputs inputs(const Step &s) const {
    return {heads(s, s[query]), heads(s, s[key]), heads(s, s[value]), s[sinks]};
  }

  Options options;
  ops::CausalOptions attention;
  size_t head_size = 0;
  Slot query, key, value, positions, y, sinks, cached_keys, cached_values, totals, scratch,
      backward_scratch;
};

template LayerType layer_type<GroupedQueryAttention>();

} // namespace nntrainer
