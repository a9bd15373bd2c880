#include "nntrainer/models/transfer/splicing.h"

#include "nntrainer/formats/ini.h"
#include "nntrainer/formats/ini_loader.h"
#include "nntrainer/graph/rewiring.h"
#include "nntrainer/models/transfer/backbone.h"

#include <algorithm>

namespace nntrainer {
namespace {

bool is_backbone(const Section &section) { return section.find("backbone"); }

bool normalizes(const Section &layer) { return layer.find("mean") || layer.find("deviation"); }

/// Whether one of the layers takes a mean off the input, as in an ONNX file.
bool is_centred(std::span<const Section> layers, const std::string &input) {
  const auto has_type = [](const Section &layer, std::string_view type) {
    return lower_case(layer.find("type")->value) == type;
  };
  return std::ranges::any_of(layers, [&](const Section &layer) {
    const std::vector<Connection> sources = inputs_of(layer);
    if (sources.empty() || sources[0].layer != input)
      return false;
    if (has_type(layer, "subtract"))
      return has_type(*std::ranges::find(layers, sources.back().layer, &Section::name), "constant");
    return has_type(layer, "scale") && layer.find("offset");
  });
}

class Splicer {
public:
  Splicer(Description &description, const Environment &environment)
      : description{description}, layers{description.layers}, warn{environment.warn},
        settings{description, [](const std::string &) {}},
        streams{environment.memory_limit > 0 || settings.fsu} {}

  void splice_all() {
    name_all_inputs(layers);
    while (std::ranges::any_of(layers, is_backbone))
      splice(next_backbone());
    order_inputs();
  }

  /// Hands the model the backbones' weights. The others start from their initializers.
  void fill(Model &model) const {
    TensorStore store(model.graph.weights.size());
    for (size_t index = 0; index < store.size(); ++index) {
      const Weight &weight = model.graph.weights[index];
      const auto found = weights.find(weight.name());
      if (found == weights.end()) {
        if (model.untrained_layer.empty() && !is_from_backbone(weight.layer))
          model.untrained_layer = weight.layer;
        continue;
      }
      if (found->second.shape != weight.spec.shape)
        fail("{} {} was trained as {}, and would be {} here; give the backbone inputs of the shape "
             "that it was trained on, or cut it earlier",
             model.graph.nodes[weight.users.front()].place, weight.spec.name,
             found->second.shape.text(), weight.spec.shape.text());
      store[index] = found->second.values;
    }
    model.adopt({std::move(store)});
  }

private:
  bool is_from_backbone(const std::string &layer) const {
    const auto next = weights.lower_bound(layer + '.');
    return next != weights.end() && next->first.starts_with(layer + '.');
  }

  /// One that reads no other, since the shapes of its inputs must be known.
  size_t next_backbone() const {
    LayerNames waiting;
    for (const Section &layer : layers)
      if (is_backbone(layer))
        waiting.insert(layer.name);
    const auto is_waiting = [&](const std::string &name) { return waiting.contains(name); };
    for (size_t position = 0; position < layers.size(); ++position) {
      if (!is_backbone(layers[position]))
        continue;
      LayerNames sources;
      for (const Connection &input : inputs_of(layers[position]))
        sources.insert(input.layer);
      if (std::ranges::none_of(with_sources(layers, sources), is_waiting))
        return position;
    }
    fail("{} the layers form a cycle through a backbone",
         std::ranges::find_if(layers, is_backbone)->place("input_layers"));
  }

  void splice(size_t position) {
    const Section section = layers[position];
    ini::check_layer_name(section);
    const BackboneOptions options = read_backbone_options(section);
    const std::vector<Connection> sources = inputs_of(section);
    if (!sources.empty() && !options.input_shape.empty())
      fail("{} a backbone takes input_layers or input_shape, not both",
           section.place("input_shape"));
    const std::vector<Shape> samples =
        sources.empty() ? options.input_shape : shapes_at(layers, sources, settings, Cpu{1});

    Backbone backbone{section, options, samples, streams, warn};
    if (!samples.empty() && samples.size() != backbone.inputs.size())
      fail("{} the backbone takes {} ({}), but is given {}", section.place("input_layers"),
           count_of(backbone.inputs.size(), "input"), join(backbone.inputs, ", "), samples.size());
    rename(backbone, section);
    connect(backbone, sources, options.input_shape);
    if (sources.empty()) {
      std::vector<std::string> names;
      std::ranges::unique_copy(backbone.inputs, std::back_inserter(names));
      substitute("input_layers", section.name, join(names, ","));
      own_inputs.insert(own_inputs.end(), names.begin(), names.end());
    }
    if (needs_end(section, backbone))
      backbone.layers.push_back(end_of(section, backbone));
    else
      substitute("label_layers", section.name, backbone.outputs[0].layer);

    const auto at = layers.erase(layers.begin() + static_cast<ptrdiff_t>(position));
    layers.insert(at, backbone.layers.begin(), backbone.layers.end());
    if (layers.size() > most_ini_layers)
      ini::refuse_more_layers(section);
  }

  /// Puts the section's name in front of every layer's, and takes the weights under those names.
  void rename(Backbone &backbone, const Section &section) {
    const std::string prefix = section.name + '/';
    const auto prefixed = [&](std::vector<Connection> connections) {
      for (Connection &connection : connections)
        connection.layer.insert(0, prefix);
      return connections;
    };
    for (Section &layer : backbone.layers) {
      for (const auto &[name, weight] : backbone.weights[layer.name])
        weights[fmt::format("{}{}.{}", prefix, layer.name, name)] = weight;
      layer.name.insert(0, prefix);
      set_inputs(layer, prefixed(inputs_of(layer)));
      if (const Setting *owner = layer.find("shared_from"))
        layer.set("shared_from", prefix + owner->value);
      // Messages point to the section, since the user sees no other text.
      layer.file = section.file;
      layer.line = section.line;
      for (Setting &setting : layer.settings)
        setting.line = section.line;
      ini::check_layer_name(layer);
    }
    for (std::string &input : backbone.inputs)
      input.insert(0, prefix);
    backbone.outputs = prefixed(backbone.outputs);
  }

  /// Without sources its inputs stay the model's, in their own shapes or in those given.
  void connect(Backbone &backbone, std::span<const Connection> sources,
               std::span<const Shape> shapes) const {
    for (Section &layer : backbone.layers) {
      const auto first = std::ranges::find(backbone.inputs, layer.name) - backbone.inputs.begin();
      const auto count = std::ranges::count(backbone.inputs, layer.name);
      if (count > 0 && !sources.empty()) {
        if (normalizes(layer) || is_centred(backbone.layers, layer.name))
          warn_of_earlier_means(sources[first]);
        attach(layer, sources.subspan(first, count));
      } else if (count > 0 && !shapes.empty()) {
        layer.set("input_shape", Value<std::vector<Shape>>::print(shapes.subspan(first, count)));
      }
    }
  }

  static void attach(Section &input, std::span<const Connection> sources) {
    for (std::string_view key : {"input_shape", "resize", "crop"})
      input.erase(key);
    set_inputs(input, sources);
  }

  void warn_of_earlier_means(const Connection &source) const {
    const LayerNames before = with_sources(layers, {source.layer});
    for (const Section &layer : layers)
      if (normalizes(layer) && before.contains(layer.name))
        warn(fmt::format("{} the backbone has a mean and deviation of its own, which follow these",
                         layer.place("mean")));
  }

  /// A model that ends with its backbone may need the last activation for its loss.
  bool needs_end(const Section &section, const Backbone &backbone) const {
    return with_readers(layers, {section.name}).size() > 1 || section.find("activation") ||
           section.find("flatten") || backbone.outputs.size() > 1 || backbone.outputs[0].output > 0;
  }

  /// What others read under the section's name.
  static Section end_of(Section section, const Backbone &backbone) {
    std::erase_if(section.settings, [](const Setting &setting) {
      return setting.key != "activation" && setting.key != "flatten";
    });
    section.set("type", "identity");
    set_inputs(section, backbone.outputs);
    return section;
  }

  /// In one of [Model]'s lists of layers.
  void substitute(std::string_view key, const std::string &name, const std::string &others) {
    auto names = SectionReader{description.model}.read_key<std::vector<std::string>>(key);
    if (!names)
      return;
    std::ranges::replace_if(
        *names, [&](const std::string &each) { return lower_case(each) == name; }, others);
    description.model.set(key, join(*names, ","));
  }

  /// Inputs that all come from backbones keep the order that they have there.
  void order_inputs() {
    const auto is_input = [](const Section &layer) { return inputs_of(layer).empty(); };
    if (own_inputs.size() > 1 && !description.model.find("input_layers") &&
        std::ranges::count_if(layers, is_input) == std::ssize(own_inputs))
      description.model.set("input_layers", join(own_inputs, ","));
  }

  Description &description;
  std::vector<Section> &layers;
  const Warn &warn;
  const Settings settings;
  const bool streams;
  std::map<std::string, BackboneWeight> weights;
  std::vector<std::string> own_inputs;
};

bool names_spliced_layer(const Description &description, const std::string &assignment) {
  const std::string text = lower_case(trim(assignment));
  return std::ranges::any_of(description.layers, [&](const Section &section) {
    return is_backbone(section) && text.starts_with(section.name + '/');
  });
}

} // namespace

std::unique_ptr<Model> with_trained_backbones(Description description,
                                              std::span<const std::string> overrides,
                                              Environment environment) {
  std::vector<std::string> later;
  for (const std::string &assignment : overrides)
    if (names_spliced_layer(description, assignment))
      later.push_back(assignment);
    else
      apply_override(description, assignment);

  if (std::ranges::none_of(description.layers, is_backbone))
    return std::make_unique<Model>(std::move(description), std::move(environment));

  Splicer splicer{description, environment};
  splicer.splice_all();
  for (const std::string &assignment : later)
    apply_override(description, assignment);
  auto model = std::make_unique<Model>(description, environment);
  splicer.fill(*model);
  return model;
}

} // namespace nntrainer
