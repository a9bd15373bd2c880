#include "nntrainer/formats/onnx/export/exporters.h"

#include <cmath>
#include <numbers>

namespace nntrainer::onnx::exporting {
namespace {

/// x·(1 + s)/2, where s goes from -1 to 1.
Name gated_by(GraphWriter &out, const Name &x, const Name &s) {
  const Name doubled = out.op("Mul", {x, out.op("Add", {s, out.scalar(1)})});
  return out.op("Mul", {doubled, out.scalar(0.5f)});
}

Name tanh_gelu(GraphWriter &out, const Name &x) {
  const Name cube = out.op("Mul", {x, out.op("Mul", {x, x})});
  const Name sum = out.op("Add", {x, out.op("Mul", {out.scalar(0.044715f), cube})});
  const Name factor = out.scalar(std::sqrt(2 / std::numbers::pi_v<float>));
  return gated_by(out, x, out.op("Tanh", {out.op("Mul", {factor, sum})}));
}

std::string_view operator_of(Activation kind) {
  using enum Activation;
  constexpr std::pair<Activation, std::string_view> operators[] = {{Relu, "Relu"},
                                                                   {Sigmoid, "Sigmoid"},
                                                                   {Tanh, "Tanh"},
                                                                   {Softmax, "Softmax"},
                                                                   {LeakyRelu, "LeakyRelu"},
                                                                   {Elu, "Elu"},
                                                                   {Selu, "Selu"},
                                                                   {Softplus, "Softplus"},
                                                                   {HardSwish, "HardSwish"},
                                                                   {Exp, "Exp"},
                                                                   {Log, "Log"},
                                                                   {Abs, "Abs"},
                                                                   {Sign, "Sign"},
                                                                   {Sqrt, "Sqrt"},
                                                                   {Sin, "Sin"},
                                                                   {Cos, "Cos"},
                                                                   {Tan, "Tan"},
                                                                   {Negative, "Neg"}};
  for (const auto &[each, name] : operators)
    if (each == kind)
      return name;
  fail("ONNX has no operator for {}", Value<Activation>::print(kind));
}

void apply(LayerExport &layer, Activation kind) {
  const Flow &x = layer.inputs[0];
  if (kind == Activation::Softmax)
    layer.give(activated(layer.out, layer.input(0, layer.rank()), kind), layer.rank());
  else
    layer.give_as(activated(layer.out, x.name, kind), x.dims);
}

template <Activation Kind> void function(LayerExport &layer) { apply(layer, Kind); }

void activation(LayerExport &layer) { apply(layer, layer.get<Activation>("activation")); }

void power(LayerExport &layer) {
  const Flow &x = layer.inputs[0];
  const Name exponent = layer.out.scalar(layer.get<float>("exponent"));
  layer.give_as(layer.out.op("Pow", {x.name, exponent}), x.dims);
}

/// Joins the inputs from left to right, with `first` applied to the first.
void combine(LayerExport &layer, std::string_view op, Activation first = Activation::None) {
  bool broadcasts = false;
  for (size_t index = 1; index < layer.inputs.size(); ++index)
    broadcasts |= layer.input_sizes(index) != layer.input_sizes(0);
  const Integers dims = layer.inputs[0].dims;
  const auto operand = [&](size_t index) {
    return broadcasts ? layer.input(index, layer.rank()) : layer.input_as(index, dims);
  };

  Name result = activated(layer.out, operand(0), first);
  for (size_t index = 1; index < layer.inputs.size(); ++index)
    result = layer.out.op(op, {result, operand(index)});
  if (broadcasts)
    layer.give(result, layer.rank());
  else
    layer.give_as(result, dims);
}

void geglu(LayerExport &layer) {
  combine(layer, "Mul",
          layer.choice("approximate") == "tanh" ? Activation::TanhGelu : Activation::Gelu);
}

void held_values(LayerExport &layer, const std::string &name) {
  const Integers dims = natural_dims(layer.node.spec[layer.node.spec.outputs[0]].shape);
  Integers stored = dims;
  stored.insert(stored.begin(), 1);
  const Name values = layer.weight(name, stored);
  layer.give_as(layer.get<bool>("per_sample") ? layer.for_each_sample(values, dims) : values, dims);
}

void weight(LayerExport &layer) { held_values(layer, layer.get<std::string>("weight_name")); }

void scale(LayerExport &layer) {
  Name y = layer.inputs[0].name;
  if (const auto factor = layer.get<float>("factor"); factor != 1)
    y = layer.out.op("Mul", {y, layer.out.scalar(factor)});
  if (const auto offset = layer.get<float>("offset"); offset != 0)
    y = layer.out.op("Add", {y, layer.out.scalar(offset)});
  layer.give_as(y, layer.inputs[0].dims);
}

void where(LayerExport &layer) {
  const int64_t rank = layer.rank();
  const Name condition = layer.out.cast(layer.input(0, rank), ElementType::Bool);
  layer.give(layer.out.op("Where", {condition, layer.input(1, rank), layer.input(2, rank)}), rank);
}

constexpr Exporter exporters[] = {
    {"activation", activation},
    {"cross_softmax", function<Activation::Softmax>},
    {"cross_sigmoid", function<Activation::Sigmoid>},
    {"sqrt", function<Activation::Sqrt>},
    {"sin", function<Activation::Sin>},
    {"cos", function<Activation::Cos>},
    {"tan", function<Activation::Tan>},
    {"negative", function<Activation::Negative>},
    {"pow", power},
    {"scale", scale},
    {"where", where},
    {"constant", [](LayerExport &layer) { held_values(layer, "values"); }},
    {"addition", [](LayerExport &layer) { combine(layer, "Add"); }},
    {"add", [](LayerExport &layer) { combine(layer, "Add"); }},
    {"subtract", [](LayerExport &layer) { combine(layer, "Sub"); }},
    {"multiply", [](LayerExport &layer) { combine(layer, "Mul"); }},
    {"divide", [](LayerExport &layer) { combine(layer, "Div"); }},
    {"reglu", [](LayerExport &layer) { combine(layer, "Mul", Activation::Relu); }},
    {"swiglu", [](LayerExport &layer) { combine(layer, "Mul", Activation::Swish); }},
    {"geglu", geglu},
    {"weight", weight},
    {"cast", pass_on},
    {"dropout", pass_on},
    {"preprocess_flip", pass_on},
    {"preprocess_translate", pass_on},
};

} // namespace

Name activated(GraphWriter &out, const Name &x, Activation kind) {
  switch (kind) {
  case Activation::None:
    return x;
  case Activation::Swish:
    return out.op("Mul", {x, out.op("Sigmoid", {x})});
  case Activation::Gelu:
    return gated_by(out, x,
                    out.op("Erf", {out.op("Div", {x, out.scalar(std::numbers::sqrt2_v<float>)})}));
  case Activation::TanhGelu:
    return tanh_gelu(out, x);
  case Activation::SigmoidGelu:
    return out.op("Mul", {x, out.op("Sigmoid", {out.op("Mul", {x, out.scalar(1.702f)})})});
  case Activation::Mish:
    return out.op("Mul", {x, out.op("Tanh", {out.op("Softplus", {x})})});
  case Activation::HardSigmoid:
    return out.op("HardSigmoid", {x}, {{"alpha", 1.f / 6}});
  case Activation::Relu6:
    return out.op("Clip", {x, out.scalar(0), out.scalar(6)});
  case Activation::Step:
    return out.op("Relu", {out.op("Sign", {x})});
  default:
    return out.op(operator_of(kind), {x});
  }
}

std::span<const Exporter> elementwise_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
