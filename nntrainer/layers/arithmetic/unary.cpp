#include "nntrainer/layers/arithmetic/options.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/pass_through.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class PowLayer final : public Layer {
public:
  static constexpr std::string_view type = "pow";
  static constexpr std::string_view summary =
      "y = x to the power of `exponent`; NaN for a negative x unless the exponent is whole.";

  struct Options : InPlaceHint {
    float exponent = 1;
  };
  static constexpr std::tuple properties{Property{"exponent", &Options::exponent, "The power"},
                                         in_place_hint};

  explicit PowLayer(Options options) : exponent{options.exponent} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    y = d.output_like(x, InPlace::Allowed);
    d.keep_for_backward(x);
  }

  void forward(const Step &s) const override { ops::power(s.cpu, s[x], exponent, s[y]); }

  void backward(const Step &s) const override {
    ops::power_backward(s.cpu, s[x], exponent, s.grad(y), s.grad(x));
  }

private:
  float exponent;
  Slot x, y;
};

class ScaleLayer final : public Layer {
public:
  static constexpr std::string_view type = "scale";
  static constexpr std::string_view summary = "y = factor·x + offset.";

  struct Options {
    float factor = 1;
    float offset = 0;
  };
  static constexpr std::tuple properties{Property{"factor", &Options::factor, "Multiplies x"},
                                         Property{"offset", &Options::offset, "Is then added"}};

  explicit ScaleLayer(Options options) : options{options} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    y = d.output_like(x, InPlace::Allowed);
  }

  void forward(const Step &s) const override {
    ops::scale(s.cpu, s[x], options.factor, s[y]);
    if (float offset = options.offset; offset != 0)
      ops::add(s.cpu, s[y], {&offset, {1}}, s[y]);
  }

  void backward(const Step &s) const override {
    ops::scale(s.cpu, s.grad(y), options.factor, s.grad(x));
  }

private:
  Options options;
  Slot x, y;
};

/// An activation function under a layer type of its own.
template <Activation kind> class FunctionLayer : public Layer {
public:
  static constexpr std::string_view type = names_of(kind)[static_cast<size_t>(kind)];

  using Options = InPlaceHint;
  static constexpr std::tuple properties{in_place_hint};

  void declare(Declaration &d) final {
    x = d.input(any_layout);
    y = d.output_like(x, InPlace::Allowed);
    if (kind != Activation::Negative)
      d.keep_for_backward(kept());
  }

  void forward(const Step &s) const final { ops::activate(s.cpu, kind, s[x], s[y]); }

  void backward(const Step &s) const final {
    if (kind == Activation::Negative)
      ops::activate(s.cpu, kind, s.grad(y), s.grad(x));
    else
      ops::activate_backward(s.cpu, kind, s[kept()], s.grad(y), s.grad(x));
  }

private:
  Slot kept() const { return ops::derivative_uses_output(kind) ? y : x; }

  Slot x, y;
};

class SqrtLayer final : public FunctionLayer<Activation::Sqrt> {
public:
  static constexpr std::string_view summary = "y = √x.";
};

class SinLayer final : public FunctionLayer<Activation::Sin> {
public:
  static constexpr std::string_view summary = "y = sin x, for x in radians.";
};

class CosLayer final : public FunctionLayer<Activation::Cos> {
public:
  static constexpr std::string_view summary = "y = cos x, for x in radians.";
};

class TanLayer final : public FunctionLayer<Activation::Tan> {
public:
  static constexpr std::string_view summary = "y = tan x, for x in radians.";
};

class NegativeLayer final : public FunctionLayer<Activation::Negative> {
public:
  static constexpr std::string_view summary = "y = −x.";
};

class Cast final : public PassThrough {
public:
  static constexpr std::string_view type = "cast";
  static constexpr std::string_view summary =
      "Converts to another type. Only FP32 flows between layers, so y = x.";

  struct Options : InPlaceHint {
    TensorDtype tensor_dtype = TensorDtype::FP32;
  };
  static constexpr std::tuple properties{
      Property{"tensor_dtype", &Options::tensor_dtype, "The type of the output"}, in_place_hint};
};

template LayerType layer_type<PowLayer>();
template LayerType layer_type<ScaleLayer>();
template LayerType layer_type<SqrtLayer>();
template LayerType layer_type<SinLayer>();
template LayerType layer_type<CosLayer>();
template LayerType layer_type<TanLayer>();
template LayerType layer_type<NegativeLayer>();
template LayerType layer_type<Cast>();

} // namespace nntrainer
