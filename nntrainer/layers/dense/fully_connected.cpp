#include "nntrainer/layers/dense/weight_product.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/lora.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

class FullyConnected final : public Layer {
public:
  static constexpr std::string_view type = "fully_connected";
  static constexpr std::string_view summary =
      "y = x·W + b along the last axis; c and h are kept. Weights: `weight` [in, unit], `bias` "
      "[unit]. With `lora_rank` these two are frozen, and y gains s·x·A·B from the trained "
      "`loraA` [in, rank] and `loraB` [rank, unit].";

  struct Options : WeightOptions, LoraOptions {
    size_t unit = 0;
    float lora_dropout = 0;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"unit", &Options::unit, required(at_least(1)), "Width of the output"},
                 Property{"lora_rank", &Options::lora_rank, at_least(1), "Rank of the adapter"},
                 lora_alpha_property,
                 Property{"lora_dropout", &Options::lora_dropout, between(0, 0.99),
                          "In training, the share of the adapter's input that is dropped"}},
      weight_properties);

  explicit FullyConnected(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    x = d.input();
    const Shape in = d.shape(x);
    y = d.output(in.with(3, options.unit));
    d.offer_epilogue();

    const auto base = [&](WeightSpec spec, WeightUse use) {
      spec.use = use;
      spec.role = options.base_role();
      return spec;
    };
    weight = {d, base(options.weight("weight", {in[3], options.unit}), WeightUse::Product)};
    if (!options.disable_bias)
      bias = d.weight(base(options.bias("bias", {options.unit}), WeightUse::Exact));
    d.keep_for_gradient_of(weight.slot(), x);
    scratch = WeightProduct::declare_scratch(d, {&weight, 1}, in.elements() / in[3]);

    if (options.lora_rank)
      declare_adapter(d, *options.lora_rank);
  }

  void forward(const Step &s) const override {
    const Tensor in = s[x].rows(), out = s[y].rows();
    if (lora.a) {
      const Tensor low = low_rank_rows(s, down);
      ops::matmul(s.cpu, adapter_input(s), s[lora.a], low, {.alpha = lora.scale});
      ops::matmul(s.cpu, low, s[lora.b], out);
    }
    weight.forward(s, in, out, scratch,
                   {.write = lora.a ? ops::Write::Add : ops::Write::Overwrite,
                    .bias = s[bias],
                    .activation = s.epilogue});
  }

  void backward(const Step &s) const override {
    const Tensor dy = s.grad(y).rows();
    if (s.grad(x))
      weight.backward(s, dy, s.grad(x).rows(), scratch);
    if (s.grad(bias))
      ops::sum(s.cpu, dy, s.grad(bias));
    // Last, so that the optimizer finds it in the cache.
    weight.weight_backward(s, s[x].rows(), dy);
    if (lora.a)
      adapter_backward(s, dy);
  }

private:
  void declare_adapter(Declaration &d, size_t rank) {
    const Shape in = d.shape(x);
    lora = {d, options, options, in[3], options.unit};
    down = d.scratch(in.with(3, rank), Pass::Forward);
    down_grad = d.scratch(in.with(3, rank), Pass::Backward);
    d.keep_for_gradient_of(lora.a, x);
    d.keep_for_gradient_of(lora.b, down);
    if (options.lora_dropout > 0) {
      dropped = d.scratch_like(x);
      d.needs_whole_batch();
    }
  }

  /// Backward draws the same mask again.
  Tensor masked(const Step &s, const Tensor &rows) const {
    ops::dropout(s.cpu, rows, options.lora_dropout, s.random().bits(), s[dropped].rows());
    return s[dropped].rows();
  }

  Tensor adapter_input(const Step &s) const {
    return dropped && s.training ? masked(s, s[x].rows()) : s[x].rows();
  }

  Tensor low_rank_rows(const Step &s, Slot slot) const {
    return s[slot].memory_as({s[x].rows().size(0), *options.lora_rank});
  }

  void adapter_backward(const Step &s, const Tensor &dy) const {
    const Tensor d_low = low_rank_rows(s, down_grad);
    ops::matmul(s.cpu, dy, s[lora.b].transposed(), d_low, {.alpha = lora.scale});
    if (s.grad(x) && dropped) {
      ops::matmul(s.cpu, d_low, s[lora.a].transposed(), s[dropped].rows());
      ops::copy(s.cpu, masked(s, s[dropped].rows()), s.grad(x).rows(), ops::Write::Add);
    } else if (s.grad(x)) {
      ops::matmul(s.cpu, d_low, s[lora.a].transposed(), s.grad(x).rows(),
                  {.write = ops::Write::Add});
    }
    if (s.grad(lora.a))
      ops::matmul(s.cpu, adapter_input(s).transposed(), d_low, s.grad(lora.a));
    if (s.grad(lora.b))
      ops::matmul(s.cpu, low_rank_rows(s, down).transposed(), dy, s.grad(lora.b));
  }

  Options options;
  WeightProduct weight;
  LoraFactors lora;
  Slot x, y, bias, scratch, down, down_grad, dropped;
};

template LayerType layer_type<FullyConnected>();

} // namespace nntrainer
