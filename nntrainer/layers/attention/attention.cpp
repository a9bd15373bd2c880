#include "nntrainer/tensor/ops/attention.h"
#include "nntrainer/layers/layer_type.h"

#include <cmath>

namespace nntrainer {

class Attention final : public Layer {
public:
  static constexpr std::string_view type = "attention";
  static constexpr std::string_view summary =
      "softmax(scale·Q·Kᵀ + mask)·V for each channel. The inputs are query (c:Tq:w), value "
      "(c:Tk:wv) and, unless it is the value, key (c:Tk:w). The output is c:Tq:wv. The mask is an "
      "optional fourth input of heads:Tq:Tk, where the first two may be 1.";

  struct Options {
    bool scaled_dot_product = false;
    bool causal_mask = false;
    float scale = 1;
    size_t num_heads = 1;
  };
  static constexpr std::tuple properties{
      Property{"scaled_dot_product", &Options::scaled_dot_product,
               "Also divides Q·Kᵀ by the root of a head's width"},
      Property{"causal_mask", &Options::causal_mask, "Query i sees only the keys up to i"},
      Property{"scale", &Options::scale, "Multiplies Q·Kᵀ"},
      Property{"num_heads", &Options::num_heads, at_least(1),
               "The heads are this many column blocks of a single channel"}};

  explicit Attention(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(2, 4);
    query = d.input();
    value = d.input();
    key = d.input_count() > 2 ? d.input() : value;

    const Shape q = d.shape(query), k = d.shape(key), v = d.shape(value);
    if (k != q.with(2, k[2]))
      fail("query and key must have the same channels and width: {}, {}", d.describe(query),
           d.describe(key));
    if (v != k.with(3, v[3]))
      fail("value and key must have the same channels and rows: {}, {}", d.describe(value),
           d.describe(key));
    if (const size_t n = options.num_heads; n > 1 && (q[1] > 1 || q[3] % n != 0 || v[3] % n != 0))
      fail("num_heads = {} needs one channel, and widths that it divides: {}, {}", n,
           d.describe(query), d.describe(value));
    if (d.input_count() == 4)
      declare_mask(d, {q[0], q[1] * options.num_heads, q[2], k[2]});

    y = d.output(q.with(3, v[3]));
    scratch = d.scratch(ops::attention_scratch(d.cpu(), q[2], k[2]));
    for (Slot slot : {query, key, value})
      d.keep_for_backward(slot);
    const size_t width = options.scaled_dot_product ? q[3] / options.num_heads : 1;
    attention = {.scale = options.scale / std::sqrt(static_cast<float>(width)),
                 .causal = options.causal_mask};
  }

  void forward(const Step &s) const override {
    ops::attention(s.cpu, operands(s), attention, {heads(s[y])}, s[scratch]);
  }

  void backward(const Step &s) const override {
    ops::attention_backward(
        s.cpu, operands(s), attention, {heads(s.grad(y))},
        {heads(s.grad(query)), heads(s.grad(key)), heads(s.grad(value)), s.grad(mask)}, s[scratch]);
  }

private:
  void declare_mask(Declaration &d, const Shape &scores) {
    mask = d.input();
    const Shape m = d.shape(mask);
    if (m != scores.with(1, m[1] == 1 ? 1 : scores[1]).with(2, m[2] == 1 ? 1 : scores[2]))
      fail("the mask must be {} for each sample (heads:queries:keys; the first two may be 1), but "
           "{}",
           scores.sample_text(), d.describe(mask));
    d.keep_exact(mask);
  }

  Tensor heads(const Tensor &rows) const {
    return options.num_heads == 1 || !rows
               ? rows
               : rows.at(1, 0).split_axis(2, options.num_heads).swapped(1, 2);
  }

  ops::AttentionInputs operands(const Step &s) const {
    return {heads(s[query]), heads(s[key]), heads(s[value]), s[mask]};
  }

  Options options;
  ops::AttentionOptions attention;
  Slot query, key, value, mask, y, scratch;
};

template LayerType layer_type<Attention>();

} // namespace nntrainer
