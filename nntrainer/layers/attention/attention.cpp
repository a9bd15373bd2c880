#include "nntrainer/tensor/ops/attention.h"
#include "nntrainer/layers/layer_type.h"

#include <cmath>

namespace nntrainer {

class Attention final : public Layer {
public:
  static constexpr std::string_view type = "attention";
  static constexpr std::string_view summary =
      "softmax(Q·Kᵀ)·V for each channel. The inputs are query (c:Tq:w), value (c:Tk:wv) and, "
      "unless it is the value, key (c:Tk:w). The output is c:Tq:wv.";

  struct Options {
    bool scaled_dot_product = false;
    bool causal_mask = false;
  };
  static constexpr std::tuple properties{
      Property{"scaled_dot_product", &Options::scaled_dot_product, "Divides Q·Kᵀ by √w"},
      Property{"causal_mask", &Options::causal_mask, "Query i sees only the keys up to i"}};

  explicit Attention(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(2, 3);
    query = d.input();
    value = d.input();
    key = d.input_count() == 3 ? d.input() : value;

    const Shape q = d.shape(query), k = d.shape(key), v = d.shape(value);
    if (k != q.with(2, k[2]))
      fail("query and key must have the same channels and width: {}, {}", d.describe(query),
           d.describe(key));
    if (v != k.with(3, v[3]))
      fail("value and key must have the same channels and rows: {}, {}", d.describe(value),
           d.describe(key));

    y = d.output(q.with(3, v[3]));
    scratch = d.scratch(ops::attention_scratch(d.cpu(), q[2], k[2]));
    for (Slot slot : {query, key, value})
      d.keep_for_backward(slot);
    attention = {.scale = options.scaled_dot_product ? 1 / std::sqrt(static_cast<float>(q[3])) : 1,
                 .causal = options.causal_mask};
  }

  void forward(const Step &s) const override {
    ops::attention(s.cpu, {s[query], s[key], s[value]}, attention, {s[y]}, s[scratch]);
  }

  void backward(const Step &s) const override {
    ops::attention_backward(s.cpu, {s[query], s[key], s[value]}, attention, {s.grad(y)},
                            {s.grad(query), s.grad(key), s.grad(value)}, s[scratch]);
  }

private:
  Options options;
  ops::AttentionOptions attention;
  Slot query, key, value, y, scratch;
};

template LayerType layer_type<Attention>();

} // namespace nntrainer
