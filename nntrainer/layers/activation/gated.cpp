#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/activation.h"

namespace nntrainer {

/// y = kind(gate) * value.
template <Activation kind> class GatedUnit : public PlainLayer {
public:
  void declare(Declaration &d) override {
    d.expect_inputs(2);
    gate = d.input(any_layout);
    value = d.input(any_layout);
    if (d.shape(gate) != d.shape(value))
      fail("inputs must match: {}, {}", d.describe(gate), d.describe(value));
    y = d.output_like(gate, InPlace::Allowed);
    d.keep_for_backward(gate);
    d.keep_for_gradient_of(gate, value);
  }

  void forward(const Step &s) const override { ops::gated(s.cpu, kind, s[gate], s[value], s[y]); }

  void backward(const Step &s) const override {
    if (s.grad(value))
      ops::gated(s.cpu, kind, s[gate], s.grad(y), s.grad(value));
    if (s.grad(gate))
      ops::gated_backward(s.cpu, kind, s[gate], s[value], s.grad(y), s.grad(gate));
  }

private:
  Slot gate, value, y;
};

class Reglu final : public GatedUnit<Activation::Relu> {
public:
  static constexpr std::string_view type = "reglu";
  static constexpr std::string_view summary = "y = relu(a)·b, for two inputs a and b of one shape.";
};

class Geglu final : public GatedUnit<Activation::Gelu> {
public:
  static constexpr std::string_view type = "geglu";
  static constexpr std::string_view summary =
      "y = gelu(a)·b, for two inputs a and b of one shape; gelu(a) is a·Φ(a).";
};

class Swiglu final : public GatedUnit<Activation::Swish> {
public:
  static constexpr std::string_view type = "swiglu";
  static constexpr std::string_view summary = "y = a·σ(a)·b, for two inputs a and b of one shape.";
};

template LayerType layer_type<Reglu>();
template LayerType layer_type<Geglu>();
template LayerType layer_type<Swiglu>();

} // namespace nntrainer
