#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/layers/layer_type.h"

namespace nntrainer {

class ActivationLayer final : public Layer {
public:
  static constexpr std::string_view type = "activation";
  static constexpr std::string_view summary =
      "y = f(x) for each element; `softmax` works along w, and gives zeros for a row of only minus "
      "infinity. `leaky_relu` has slope 0.01. `gelu` is x·Φ(x), `tanh_gelu` its tanh "
      "approximation, and `sigmoid_gelu` x·σ(1.702x). `swish` is x·σ(x). `elu` has α = 1. "
      "`softplus` is ln(1 + eˣ), and `mish` x·tanh(softplus(x)). `relu6` clamps to [0, 6], "
      "`hard_sigmoid` is relu6(x + 3)/6, and `hard_swish` x times that. `step` is 1 for x > 0 and "
      "otherwise 0; its gradient and that of `sign` are 0. Every f passes NaN on.";

  struct Options {
    Activation activation = Activation::None;
  };
  static constexpr std::tuple properties{
      Property{"activation", &Options::activation, required(), "The function f"}};

  explicit ActivationLayer(const Options &options) : kind{options.activation} {}

  void declare(Declaration &d) override {
    x = kind == Activation::Softmax ? d.input() : d.input(any_layout);
    if (kind == Activation::None) {
      y = d.output_view(x, d.shape(x));
      return;
    }
    y = d.output_like(x, InPlace::Allowed);
    kept = ops::derivative_uses_output(kind) ? y : x;
    d.keep_for_backward(kept);
    if (kind != Activation::Softmax)
      d.is_activation(kind);
  }

  void forward(const Step &s) const override { ops::activate(s.cpu, kind, s[x], s[y]); }

  void backward(const Step &s) const override {
    ops::activate_backward(s.cpu, kind, s[kept], s.grad(y), s.grad(x));
  }

private:
  Activation kind;
  Slot x, y, kept;
};

template LayerType layer_type<ActivationLayer>();

} // namespace nntrainer
