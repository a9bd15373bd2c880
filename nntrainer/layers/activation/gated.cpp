#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/activation.h"

namespace nntrainer {

/// y = kind(gate) * value.
class GatedUnit : public PlainLayer {
public:
  explicit GatedUnit(Activation kind) : kind{kind} {}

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
  Activation kind;
  Slot gate, value, y;
};

class Reglu final : public GatedUnit {
public:
  static constexpr std::string_view type = "reglu";
  static constexpr std::string_view summary = "y = relu(a)·b, for two inputs a and b of one shape.";

  Reglu() : GatedUnit{Activation::Relu} {}
};

enum class GeluApproximation { None, Tanh };
constexpr auto names_of(GeluApproximation) { return choices("none", "tanh"); }

class Geglu final : public GatedUnit {
public:
  static constexpr std::string_view type = "geglu";
  static constexpr std::string_view summary =
      "y = gelu(a)·b, for two inputs a and b of one shape; gelu(a) is a·Φ(a).";

  struct Options {
    GeluApproximation approximate = GeluApproximation::None;
  };
  static constexpr std::tuple properties{
      Property{"approximate", &Options::approximate, "`tanh` takes `tanh_gelu` in place of gelu"}};

  explicit Geglu(const Options &options)
      : GatedUnit{options.approximate == GeluApproximation::Tanh ? Activation::TanhGelu
                                                                 : Activation::Gelu} {}
};

class Swiglu final : public GatedUnit {
public:
  static constexpr std::string_view type = "swiglu";
  static constexpr std::string_view summary = "y = a·σ(a)·b, for two inputs a and b of one shape.";

  Swiglu() : GatedUnit{Activation::Swish} {}
};

template LayerType layer_type<Reglu>();
template LayerType layer_type<Geglu>();
template LayerType layer_type<Swiglu>();

} // namespace nntrainer
