#include "nntrainer/layers/dense/projection.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <bit>
#include <cmath>

namespace nntrainer {
namespace {

/// One logistic distribution of a sample's mixture, over positions that count from 1.
struct Logistic {
  Logistic(float state, float kappa, float beta)
      : advance{std::exp(kappa)}, mean{state + advance}, growth{std::exp(beta)},
        scale{growth + 1e-8f} {}

  /// The cumulative distribution at the border after `rows` rows, and its derivatives.
  struct Border {
    float value, by_mean, by_scale;
  };
  Border border(size_t rows) const {
    const float z = (static_cast<float>(rows) + 0.5f - mean) / scale;
    const float value = 1 / (1 + std::exp(-z)), slope = value * (1 - value) / scale;
    return {value, -slope, -slope * z};
  }

  float advance, mean, growth, scale;
};

/// A length is a whole number, or the bits of a uint32 as nntrainer takes it. Those are denormal
/// as floats, and would compare equal to zero, so the bits are looked at first.
size_t read_length(float stored, size_t rows) {
  constexpr uint32_t smallest_normal = 1u << 23;
  const auto bits = std::bit_cast<uint32_t>(stored);
  const float length = bits < smallest_normal ? static_cast<float>(bits) : stored;
  if (!(length >= 0 && length <= static_cast<float>(rows)) || length != std::floor(length))
    fail("a length is {}, but must be a whole number from 0 to {}, the rows of the value", length,
         rows);
  return static_cast<size_t>(length);
}

} // namespace

class MolAttention final : public Layer {
public:
  static constexpr std::string_view type = "mol_attention";
  static constexpr std::string_view summary =
      "Attention by a mixture of K logistic distributions that move forward. The inputs are query "
      "(1:1:w), value (1:T:wv), state (1:1:K) and, optionally, the number of rows to attend to "
      "(1:1:1). With (κ, β, α) = tanh(q·W + b)·P, μ = state + exp κ and s = exp β + 1e-8, row u = "
      "1..T scores Σ softmax(α)·(σ((u + ½ - μ)/s) - σ((u - ½ - μ)/s)). The outputs are "
      "scores·value (1:1:wv) and, if a layer reads it, the new state μ. Weights: `fc_w` [w, unit], "
      "`fc_bias` [unit], `fc_proj_w` [unit, 3·K].";

  struct Options : WeightOptions {
    size_t unit = 0;
    size_t components = 0;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{"unit", &Options::unit, required(at_least(1)), "Width of the hidden layer"},
          Property{"mol_k", &Options::components, required(at_least(1)), "K"}},
      weight_properties);

  explicit MolAttention(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(3, 4);
    query = d.input();
    value = d.input();
    state = d.input();
    if (d.input_count() == 4) {
      length = d.input();
      d.no_gradient(length);
      d.keep_exact(length);
    }
    check_inputs(d);

    const Shape q = d.shape(query), v = d.shape(value);
    const size_t batch = q[0], unit = options.unit, k = options.components;
    to_hidden.weight = d.weight(options.weight("fc_w", {q[3], unit}));
    if (!options.disable_bias)
      to_hidden.bias = d.weight(options.bias("fc_bias", {unit}));
    to_mixture.weight = d.weight(options.weight("fc_proj_w", {unit, 3 * k}));

    context = d.output(v.with(2, 1));
    if (d.outputs_read() > 1)
      new_state = d.output_like(state);

    hidden = d.scratch({batch, unit}, Pass::Forward);
    mixture = d.scratch({batch, 3 * k}, Pass::Forward);
    scores = d.scratch({batch, 1, 1, v[2]}, Pass::Forward);
    d_hidden = d.scratch(d.shape(hidden), Pass::Backward);
    d_mixture = d.scratch(d.shape(mixture), Pass::Backward);
    d_scores = d.scratch(d.shape(scores), Pass::Backward);
    for (Slot slot : {value, state, hidden, mixture})
      d.keep_for_backward(slot);
    d.keep_for_gradient_of(to_hidden.weight, query);
    d.keep_for_gradient_of(value, scores);
  }

  void forward(const Step &s) const override {
    to_hidden.forward(s, s[query].rows(), current(s, hidden), Activation::Tanh);
    to_mixture.forward(s, current(s, hidden), current(s, mixture));
    ops::activate(s.cpu, Activation::Softmax, shares(s, mixture), shares(s, mixture));

    ops::fill(s.cpu, 0, s[scores]);
    s.cpu.parallel_for(s[query].size(0), [&](size_t sample) { score(s, sample); });
    ops::matmul(s.cpu, current(s, scores), s[value], s[context]);
  }

  void backward(const Step &s) const override {
    const Tensor &d_context = s.grad(context);
    ops::matmul(s.cpu, d_context, s[value].transposed(), current(s, d_scores));
    if (s.grad(value))
      ops::multiply(s.cpu, current(s, scores).transposed(), d_context, s.grad(value));
    s.cpu.parallel_for(s[query].size(0), [&](size_t sample) { score_backward(s, sample); });

    const Tensor d_shares = shares(s, d_mixture), dh = current(s, d_hidden);
    ops::activate_backward(s.cpu, Activation::Softmax, shares(s, mixture), d_shares, d_shares);
    to_mixture.backward(s, current(s, hidden), current(s, d_mixture), dh);
    ops::activate_backward(s.cpu, Activation::Tanh, current(s, hidden), dh, dh);
    to_hidden.backward(s, s[query].rows(), dh, rows_if_any(s.grad(query)));
  }

private:
  void check_inputs(const Declaration &d) const {
    const auto expect = [&](Slot input, std::string_view role, size_t rows, size_t width) {
      if (const Shape wanted{d.shape(query)[0], 1, rows, width}; d.shape(input) != wanted)
        fail("the {} must be {}, but {}", role, wanted.sample_text(), d.describe(input));
    };
    expect(query, "query", 1, d.shape(query)[3]);
    expect(value, "value", d.shape(value)[2], d.shape(value)[3]);
    expect(state, "state", 1, options.components);
    if (length)
      expect(length, "length", 1, 1);
  }

  /// The samples of this step in scratch.
  Tensor current(const Step &s, Slot slot) const { return s[slot].slice(0, 0, s[query].size(0)); }
  /// The columns of α, or of its softmax.
  Tensor shares(const Step &s, Slot slot) const {
    return current(s, slot).slice(1, 2 * options.components, options.components);
  }

  size_t rows_seen(const Step &s, size_t sample) const {
    const size_t rows = s[value].size(2);
    return length ? read_length(s[length](sample), rows) : rows;
  }

  Logistic component(const Step &s, size_t sample, size_t k) const {
    return {s[state](sample, 0, 0, k), s[mixture](sample, k),
            s[mixture](sample, options.components + k)};
  }

  void score(const Step &s, size_t sample) const {
    const size_t rows = rows_seen(s, sample);
    float *score = &s[scores](sample);
    for (size_t k = 0; k < options.components; ++k) {
      const Logistic logistic = component(s, sample, k);
      const float share = shares(s, mixture)(sample, k);
      float low = logistic.border(0).value;
      for (size_t row = 0; row < rows; ++row) {
        const float high = logistic.border(row + 1).value;
        score[row] += share * (high - low);
        low = high;
      }
      if (new_state)
        s[new_state](sample, 0, 0, k) = logistic.mean;
    }
  }

  void score_backward(const Step &s, size_t sample) const {
    const size_t rows = rows_seen(s, sample);
    const float *d_score = &s[d_scores](sample);
    for (size_t k = 0; k < options.components; ++k) {
      const Logistic logistic = component(s, sample, k);
      const float share = shares(s, mixture)(sample, k);
      float d_share = 0, d_scale = 0;
      float d_mean = s.grad(new_state) ? s.grad(new_state)(sample, 0, 0, k) : 0;
      Logistic::Border low = logistic.border(0);
      for (size_t row = 0; row < rows; ++row) {
        const Logistic::Border high = logistic.border(row + 1);
        d_share += d_score[row] * (high.value - low.value);
        d_mean += d_score[row] * share * (high.by_mean - low.by_mean);
        d_scale += d_score[row] * share * (high.by_scale - low.by_scale);
        low = high;
      }
      s[d_mixture](sample, k) = d_mean * logistic.advance;
      s[d_mixture](sample, options.components + k) = d_scale * logistic.growth;
      shares(s, d_mixture)(sample, k) = d_share;
      if (s.grad(state))
        s.grad(state)(sample, 0, 0, k) = d_mean;
    }
  }

  Options options;
  Projection to_hidden, to_mixture;
  Slot query, value, state, length, context, new_state;
  Slot hidden, mixture, scores, d_hidden, d_mixture, d_scores;
};

template LayerType layer_type<MolAttention>();

} // namespace nntrainer
