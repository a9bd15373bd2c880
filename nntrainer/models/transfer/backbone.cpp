#include "nntrainer/models/transfer/backbone.h"

#include "nntrainer/base/file.h"
#include "nntrainer/formats/onnx/import.h"
#include "nntrainer/graph/rewiring.h"
#include "nntrainer/models/model_file.h"
#include "nntrainer/models/streaming.h"

#include <algorithm>

namespace nntrainer {
namespace {

constexpr std::tuple properties{
    Property{"backbone", &BackboneOptions::path, required(), "An .onnx or .gguf file"},
    Property{"cut_at", &BackboneOptions::cut_at, "The last tensor or layer that is kept"},
    Property{"trainable", &BackboneOptions::trainable, "False freezes it"},
    Property{"train_from", &BackboneOptions::train_from, "Freezes what comes before this layer"},
    Property{"lora_rank", &BackboneOptions::lora_rank, at_least(1), "Trains only adapters"},
    Property{"lora_alpha", &BackboneOptions::lora_alpha, above(0), "As for a layer"},
    Property{"weight_dtype", &BackboneOptions::weight_dtype, "The type of its weights"},
    Property{"input_shape", &BackboneOptions::input_shape, "Makes it a model input"}};

/// A whole trained model.
struct Trained {
  explicit Trained(Description given)
      : description{std::move(given)},
        graph{description, Settings{description, [](const std::string &) {}}, Cpu{1}} {
    name_all_inputs(description.layers);
  }

  Description description;
  Graph graph;
  TensorStore weights;
};

Trained read_gguf(const std::string &path, bool streams) {
  const ModelFile file{path};
  Trained model{file.description(nullptr)};
  model.weights = file.snapshot(model.graph, streams ? stream_from(path) : nullptr).weights;
  return model;
}

Trained read_onnx(const BackboneOptions &options, std::span<const Shape> samples,
                  const Warn &warn) {
  // A backbone's free axes follow its inputs, and not `--set axes`, which the importer advises.
  const auto note = [&](const std::string &text) {
    const size_t advice = text.find("; --set axes.");
    warn(advice == text.npos ? text
                             : text.substr(0, advice) + "; input_shape chooses another size");
  };
  onnx::ImportedModel imported = onnx::import_model(
      options.path,
      {.cut = options.cut_at, .samples = {samples.begin(), samples.end()}, .warn = note});
  Trained model{std::move(imported.description)};
  const std::vector<NamedWeight> weights{imported.weights.begin(), imported.weights.end()};
  model.weights = weights_by_name(model.graph, weights);
  return model;
}

[[noreturn]] void refuse_name(const Section &section, std::string_view key, const std::string &name,
                              std::span<const Section> layers) {
  std::vector<std::string_view> names;
  names.reserve(layers.size());
  for (const Section &layer : layers)
    names.push_back(layer.name);
  const std::string hint = did_you_mean(name, names);
  fail("{} {}: the backbone has no layer \"{}\"{}", section.place(key), key, name,
       hint.empty() ? "; `nntr inspect` lists those of its file" : hint);
}

/// The model's outputs. A loss that is a layer of its own is left out.
std::vector<Connection> outputs_of(const Trained &model) {
  std::vector<Connection> outputs;
  for (const Terminal &output : model.graph.outputs) {
    Connection end = Value<Connection>::parse(output.name);
    if (const Node &node = model.graph.nodes[output.node];
        node.spec.is_loss && node.name == node.origin)
      for (const Connection &input :
           inputs_of(*std::ranges::find(model.description.layers, node.name, &Section::name)))
        end = input;
    outputs.push_back(end);
  }
  return outputs;
}

/// Takes `layer4` for all of `layer4.0.conv1` and its like.
LayerNames layers_named(std::span<const Section> layers, const std::string &name) {
  LayerNames found;
  for (const Section &layer : layers)
    if (layer.name == name || layer.name.starts_with(name + '.') ||
        layer.name.starts_with(name + '/'))
      found.insert(layer.name);
  return found;
}

std::string owner_of(const Section &layer) {
  const Setting *owner = layer.find("shared_from");
  return owner ? owner->value : layer.name;
}

/// The layers that come before `train_from`, and share no weights with the others.
LayerNames before_training(const Section &section, const BackboneOptions &options,
                           std::span<const Section> layers) {
  if (options.train_from.empty())
    return {};
  const LayerNames first = layers_named(layers, lower_case(options.train_from));
  if (first.empty())
    refuse_name(section, "train_from", lower_case(options.train_from), layers);
  LayerNames before = with_sources(layers, first);
  for (const std::string &name : with_readers(layers, first))
    before.erase(name);

  LayerNames trained_owners;
  for (const Section &layer : layers)
    if (!before.contains(layer.name))
      trained_owners.insert(owner_of(layer));
  for (const Section &layer : layers)
    if (trained_owners.contains(owner_of(layer)))
      before.erase(layer.name);
  return before;
}

/// A filter of several groups has too few rows for a low rank to spare any.
bool takes_adapter(const Section &layer) {
  const std::string type = lower_case(layer.find("type")->value);
  return (type == "fully_connected" || type == "conv2d" || type == "conv1d") &&
         SectionReader{layer}.read_key<size_t>("groups").value_or(1) == 1;
}

void add_adapter(Section &layer, const BackboneOptions &options) {
  if (layer.find("lora_rank"))
    return; // the one that it has goes on learning
  layer.set("lora_rank", Value<size_t>::print(*options.lora_rank));
  if (options.lora_alpha)
    layer.set("lora_alpha", Value<float>::print(*options.lora_alpha));
}

/// Decides for each layer whether it is frozen, adapted or trained, and the type of its weights.
void choose_roles(Backbone &backbone, const Section &section, const BackboneOptions &options) {
  const LayerNames before = before_training(section, options, backbone.layers);
  const bool is_partly_trained = options.lora_rank || !options.train_from.empty();
  size_t adapters = 0;
  for (Section &layer : backbone.layers) {
    layer.erase("trainable");
    layer.erase("frozen");
    const bool learns = is_partly_trained ? !before.contains(layer.name) : options.trainable;
    const bool is_adapted = learns && options.lora_rank && takes_adapter(layer);
    const bool is_frozen = !learns || (options.lora_rank && !is_adapted);
    adapters += is_adapted;
    if (is_adapted)
      add_adapter(layer, options);
    else if (is_frozen && lower_case(layer.find("type")->value) != "input")
      layer.set("frozen", "true");

    if (!backbone.weights.contains(layer.name))
      continue;
    if (options.weight_dtype)
      layer.set("weight_dtype", Value<WeightType>::print(*options.weight_dtype));
    const auto type = SectionReader{layer}.read_key<WeightType>("weight_dtype");
    if (is_partly_trained && !is_frozen && !is_adapted && type && is_quantized(type->type))
      layer.set("weight_dtype", "fp32");
  }
  if (options.lora_rank && adapters == 0)
    fail("{} lora_rank: the backbone has no dense or convolution layer to adapt",
         section.place("lora_rank"));
}

/// Takes the weights of the layers that are kept. They keep their type in another model. Layers
/// that share a weight then all name its owner, which is one of them if the old one was cut off.
void take_weights(Backbone &backbone, const Trained &model) {
  std::map<std::string_view, Section *> kept;
  for (Section &layer : backbone.layers)
    kept[layer.name] = &layer;
  for (size_t index = 0; const Weight &weight : model.graph.weights) {
    const HeldTensor &values = model.weights[index++];
    std::vector<Section *> users;
    for (size_t user : weight.users)
      if (const auto layer = kept.find(model.graph.nodes[user].name); layer != kept.end())
        users.push_back(layer->second);
    if (users.empty())
      continue;
    Section &owner = kept.contains(weight.layer) ? *kept.at(weight.layer) : *users[0];
    for (Section *user : users)
      user->set("shared_from", owner.name);
    owner.erase("shared_from");
    backbone.weights[owner.name][weight.spec.name] = {values, weight.spec.shape};
    if (weight.wanted.type != DataType::FP32)
      owner.set("weight_dtype", Value<WeightType>::print({weight.wanted.type}));
  }
}

} // namespace

BackboneOptions read_backbone_options(const Section &section) {
  SectionReader reader{section};
  auto options = reader.read<BackboneOptions>(properties);
  for (std::string_view key : {"input_layers", "activation", "flatten"})
    reader.allow(key);
  reader.finish("a backbone");
  if (const std::string kind = extension_of(options.path); kind != ".onnx" && kind != ".gguf")
    throw SettingError{fmt::format(
        "{} backbone = {}: expected an .onnx or .gguf file; only an INI file can name another",
        section.place("backbone"), options.path)};
  if (options.lora_alpha && !options.lora_rank)
    fail("{} lora_alpha needs lora_rank", section.place("lora_alpha"));
  return options;
}

Backbone::Backbone(const Section &section, const BackboneOptions &options,
                   std::span<const Shape> samples, bool streams, const Warn &warn) {
  const bool is_onnx = extension_of(options.path) == ".onnx";
  const Trained model = at_place(section.place("backbone"), [&] {
    return is_onnx ? read_onnx(options, samples, warn) : read_gguf(options.path, streams);
  });
  const std::vector<Section> &all = model.description.layers;

  if (is_onnx || options.cut_at.empty()) { // the importer has cut it
    outputs = outputs_of(model);
  } else {
    outputs = {*SectionReader{section}.read_key<Connection>("cut_at")};
    if (std::ranges::find(all, outputs[0].layer, &Section::name) == all.end())
      refuse_name(section, "cut_at", outputs[0].layer, all);
  }
  layers = ending_at(all, outputs, ":end");
  layers.pop_back();
  for (const Terminal &input : model.graph.inputs)
    if (std::ranges::find(layers, input.name, &Section::name) != layers.end())
      inputs.push_back(input.name);

  take_weights(*this, model);
  choose_roles(*this, section, options);
}

} // namespace nntrainer
