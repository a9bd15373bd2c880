#include "nntrainer/formats/onnx/export/exporters.h"

#include "nntrainer/formats/onnx/lstm_gates.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer::onnx::exporting {
namespace {

/// The functions of ONNX's recurrent operators. Those that have parameters take the next of each.
struct Functions {
  void add(const LayerExport &layer, std::string_view key) {
    const auto kind = layer.get<Activation>(key);
    const auto add_one = [&](const char *name, std::optional<float> alpha = {},
                             std::optional<float> beta = {}) {
      names.emplace_back(name);
      if (alpha)
        alphas.push_back(*alpha);
      if (beta)
        betas.push_back(*beta);
    };
    switch (kind) {
    case Activation::Relu:
      return add_one("Relu");
    case Activation::Tanh:
      return add_one("Tanh");
    case Activation::Sigmoid:
      return add_one("Sigmoid");
    case Activation::Softplus:
      return add_one("Softplus");
    case Activation::LeakyRelu:
      return add_one("LeakyRelu", 0.01f);
    case Activation::Elu:
      return add_one("Elu", 1);
    case Activation::None:
      return add_one("Affine", 1, 0);
    case Activation::HardSigmoid:
      return add_one("HardSigmoid", 1.f / 6, 0.5f);
    default:
      fail("{} = {}: ONNX's recurrent operators lack this function", key,
           Value<Activation>::print(kind));
    }
  }

  std::vector<std::string> names;
  std::vector<float> alphas, betas;
};

class Recurrent {
public:
  explicit Recurrent(LayerExport &layer)
      : layer{layer}, unit{layer.get<size_t>("unit")}, is_reverse{!layer.has_weight("weight_ih")},
        directions{!is_reverse && layer.has_weight("reverse_weight_ih") ? 2u : 1u} {
    if (layer.node.type.find("lstm") != std::string::npos) {
      op = "LSTM";
      gates.assign(lstm_gates.begin(), lstm_gates.end());
    } else if (layer.node.type.starts_with("gru")) {
      op = "GRU";
      gates = {0, 1, 2};
    }
  }

  /// x is [steps, batch, width], and each state [1, batch, unit]. It gives h of all steps, as
  /// [steps, directions, batch, unit], and then the last states.
  Names run(const Name &x, const Names &states = {}) const {
    Names operands{x, matrices("weight_ih"), matrices("weight_hh"), biases(), ""};
    operands.insert(operands.end(), states.begin(), states.end());
    while (operands.back().empty())
      operands.pop_back();
    return layer.out.op_with_outputs(op == "LSTM" ? 3 : 2, op, operands, attributes());
  }

  bool is_bidirectional() const { return directions == 2; }

private:
  Attributes attributes() const {
    Functions functions;
    for (size_t direction = 0; direction < directions; ++direction) {
      if (op != "RNN")
        functions.add(layer, "recurrent_activation");
      for (size_t use = 0; use < (op == "LSTM" ? 2 : 1); ++use)
        functions.add(layer, "hidden_state_activation");
    }
    Attributes all{{"hidden_size", static_cast<int64_t>(unit)}, {"activations", functions.names}};
    if (!functions.alphas.empty())
      all.push_back({"activation_alpha", functions.alphas});
    if (!functions.betas.empty())
      all.push_back({"activation_beta", functions.betas});
    if (is_bidirectional() || is_reverse)
      all.push_back({"direction", is_reverse ? "reverse" : "bidirectional"});
    if (op == "GRU")
      all.push_back({"linear_before_reset", int64_t{layer.get<bool>("reset_after")}});
    return all;
  }

  std::string weight_name(size_t direction, const std::string &name) const {
    return direction == 0 && !is_reverse ? name : "reverse_" + name;
  }

  const Tensor &values(size_t direction, const std::string &name) const {
    return layer.values(weight_name(direction, name)).tensor;
  }

  /// Along the first axis.
  void copy_gates(const Tensor &ours, const Tensor &theirs) const {
    for (size_t gate = 0; size_t place : gates)
      ops::copy(layer.cpu(), ours.slice(0, gate++ * unit, unit),
                theirs.slice(0, place * unit, unit));
  }

  Name matrices(const std::string &name) const {
    const auto all =
        HeldTensor::allocate({directions, gates.size() * unit, values(0, name).size(0)});
    for (size_t direction = 0; direction < directions; ++direction)
      copy_gates(values(direction, name).transposed(), all.tensor.at(0, direction));
    return layer.weight_as(weight_name(0, name), all);
  }

  Name biases() const {
    const bool is_one = layer.has_weight(weight_name(0, "bias_h"));
    const std::string first = is_one ? "bias_h" : "bias_ih";
    if (!layer.has_weight(weight_name(0, first)))
      return "";
    const size_t width = gates.size() * unit;
    const auto all = HeldTensor::allocate({directions, 2 * width});
    for (size_t direction = 0; direction < directions; ++direction) {
      const Tensor both = all.tensor.at(0, direction);
      copy_gates(values(direction, first), both.slice(0, 0, width));
      if (!is_one)
        copy_gates(values(direction, "bias_hh"), both.slice(0, width, width));
    }
    return layer.weight_as(weight_name(0, first), all);
  }

  LayerExport &layer;
  size_t unit;
  bool is_reverse;
  size_t directions;
  std::string op = "RNN";
  /// For each of our blocks of columns, its place in ONNX's.
  std::vector<size_t> gates{0};
};

Name without_axis(GraphWriter &out, const Name &x, int64_t axis) {
  return out.op("Squeeze", {x, out.integers({axis})});
}

/// The inputs from `first` on, each as [1, batch, width].
Names single_steps(LayerExport &layer, size_t first) {
  Names steps;
  for (size_t index = first; index < layer.inputs.size(); ++index)
    steps.push_back(layer.out.op("Unsqueeze", {layer.input(index, 1), layer.out.integers({0})}));
  return steps;
}

void give_rows(LayerExport &layer, const Name &all_steps, bool is_bidirectional) {
  GraphWriter &out = layer.out;
  const Name by_step =
      is_bidirectional
          ? out.op("Reshape", {out.transpose(all_steps, {0, 2, 1, 3}), out.integers({0, 0, -1})})
          : without_axis(out, all_steps, 1);
  const Name rows = out.transpose(by_step, {1, 0, 2});
  const int64_t steps = layer.input_sizes(0)[1];
  layer.give(layer.get<bool>("return_sequences") ? rows : out.slice(rows, 1, steps - 1, steps), 2);
}

void sequence(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Recurrent recurrent{layer};
  const Name x = out.transpose(layer.input(0, 2), {1, 0, 2});
  const Names results = recurrent.run(x, single_steps(layer, 1));
  if (layer.get<bool>("return_sequences") || recurrent.is_bidirectional())
    give_rows(layer, results[0], recurrent.is_bidirectional());
  else
    layer.give(without_axis(out, results[1], 0), 1);
  while (layer.outputs.size() < layer.node.outputs.size())
    layer.give(without_axis(out, results[layer.outputs.size()], 0), 1);
}

void cell(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Names steps = single_steps(layer, 0);
  const Names results = Recurrent{layer}.run(steps[0], {steps.begin() + 1, steps.end()});
  for (const Name &state : std::span{results}.subspan(1))
    layer.give(without_axis(out, state, 0), 1);
}

constexpr Exporter exporters[] = {
    {"rnn", sequence},  {"lstm", sequence}, {"gru", sequence},          {"rnncell", cell},
    {"lstmcell", cell}, {"grucell", cell},  {"zoneout_lstmcell", cell},
};

} // namespace

std::span<const Exporter> recurrent_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
