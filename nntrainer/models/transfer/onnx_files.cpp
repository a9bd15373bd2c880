#include "nntrainer/models/transfer/onnx_files.h"

#include "nntrainer/formats/ini.h"
#include "nntrainer/formats/onnx/export.h"
#include "nntrainer/formats/onnx/import.h"
#include "nntrainer/graph/rewiring.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/named_weights.h"
#include "nntrainer/tensor/ops/activation.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// False if the assignment is about something else.
bool take_axis(const std::string &assignment, onnx::ImportOptions &options) {
  constexpr std::string_view prefix = "axes.";
  const std::string text = lower_case(trim(assignment));
  const size_t equals = text.find('=');
  if (!text.starts_with(prefix) || equals == std::string::npos)
    return false;
  const std::string name{trim(text.substr(prefix.size(), equals - prefix.size()))};
  options.axes[name] = at_place(fmt::format("cannot set \"{}\":", assignment), [&] {
    return Value<size_t>::parse(trim(text.substr(equals + 1)), at_least(1));
  });
  return true;
}

bool gives_probabilities(const Section &layer) {
  const auto own = SectionReader{layer}.read_key<Activation>("activation");
  return own == Activation::Softmax || own == Activation::Sigmoid;
}

/// Whether an output has probabilities already. Reshapes behind those are dropped, since the loss
/// takes the place of their function.
bool ends_at_probabilities(std::vector<Section> &layers, const std::string &output) {
  LayerNames reshapes;
  auto layer = std::ranges::find(layers, output, &Section::name);
  while (!gives_probabilities(*layer)) {
    if (layer->find("type")->value != "reshape" || inputs_of(*layer).empty())
      return false;
    reshapes.insert(layer->name);
    layer = std::ranges::find(layers, inputs_of(*layer)[0].layer, &Section::name);
  }
  if (with_readers(layers, {layer->name}).size() == reshapes.size() + 1)
    std::erase_if(layers, [&](const Section &each) { return reshapes.contains(each.name); });
  return true;
}

/// The layers that turn an output's logits into probabilities.
std::vector<Section> probabilities_of(const Section &last, const Shape &shape) {
  const bool has_channels = shape[1] > 1;
  if (has_channels && shape[2] * shape[3] > 1)
    fail("{} with loss = cross, the classes of an output of {} could lie along its channels or its "
         "rows; end the model in a softmax or a sigmoid yourself, in the description that `nntr "
         "inspect --ini` gives",
         last.place(), shape.sample_text());
  std::vector<Section> added;
  const auto add = [&](std::string_view name, std::vector<Setting> keys) {
    keys.push_back({"input_layers", added.empty() ? last.name : added.back().name});
    added.push_back({fmt::format("{}/{}", last.name, name), std::move(keys), last.file});
  };
  if (has_channels)
    add("logits", {{"type", "flatten"}});
  const bool has_classes = has_channels || shape.back() > 1;
  add("probabilities",
      {{"type", "activation"}, {"activation", has_classes ? "softmax" : "sigmoid"}});
  return added;
}

/// Exported classifiers end in logits, and `loss = cross` needs the function that follows those.
void end_in_probabilities(Description &description) {
  const Setting *loss = description.model.find("loss");
  if (!loss || lower_case(loss->value) != "cross")
    return;
  std::vector<Section> &layers = description.layers;
  const Graph graph{{.layers = layers}, {.absorb = false}, Cpu{1}};
  name_all_inputs(layers);
  for (const Terminal &output : graph.outputs) {
    const auto last = std::ranges::find(layers, output.name, &Section::name);
    if (last == layers.end() || ends_at_probabilities(layers, output.name))
      continue;
    const std::vector<Section> added = probabilities_of(*last, output.shape);
    layers.insert(last + 1, added.begin(), added.end());
  }
}

TensorStore weights_of(const onnx::ImportedModel &imported, const Graph &graph,
                       const std::string &path) {
  const std::vector<NamedWeight> weights{imported.weights.begin(), imported.weights.end()};
  return at_place(path + ":", [&] { return weights_by_name(graph, weights); });
}

onnx::File exported(Model &model, const std::string &path) {
  size_t bytes = 0;
  for (const Weight &weight : model.graph.weights)
    bytes += weight.spec.shape.elements() * sizeof(float);
  onnx::check_file_size(path, bytes);

  TensorStore floats = model.snapshot().weights;
  for (size_t index = 0; const Weight &weight : model.graph.weights) {
    HeldTensor &held = floats[index++];
    // A master is rounded first, as it is for inference.
    held =
        in_type(model.cpu, weight, in_type(model.cpu, weight, held, weight.type), DataType::FP32);
  }
  return at_place(path + ":", [&] {
    return onnx::export_model(model.description, model.settings, floats, model.cpu);
  });
}

} // namespace

std::unique_ptr<Model> open_onnx(const std::string &path, std::span<const std::string> overrides,
                                 Environment environment) {
  onnx::ImportOptions options{.warn = environment.warn};
  std::vector<std::string> settings;
  for (const std::string &assignment : overrides)
    if (!take_axis(assignment, options))
      settings.push_back(assignment);

  onnx::ImportedModel imported = onnx::import_model(path, options);
  Description &description = imported.description;
  description.model.file = path;
  for (const std::string &assignment : settings)
    apply_override(description, assignment);
  end_in_probabilities(description);

  auto model = std::make_unique<Model>(std::move(description), std::move(environment));
  model->adopt({weights_of(imported, model->graph, path)});
  return model;
}

TensorStore read_onnx_weights(const Model &model, const std::string &path) {
  onnx::ImportOptions options;
  for (const Terminal &input : model.graph.inputs)
    options.samples.push_back(input.shape.with(0, 1));
  return weights_of(onnx::import_model(path, options), model.graph, path);
}

void write_onnx(Model &model, const std::string &path) {
  onnx::write_file(path, exported(model, path));
  if (std::ranges::any_of(model.graph.weights, is_quantized, &Weight::type))
    model.environment.warn(path + ": it holds the quantised weights as fp32");
}

void check_exportable(Model &model, const std::string &path) { exported(model, path); }

} // namespace nntrainer
