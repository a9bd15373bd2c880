#include "api/ccapi/src/network.h"

namespace ml::train {

using ccapi::refuse;

namespace {

void check_layer(const std::string &name, const nntr::Settings &settings) {
  nntr::Description alone;
  ccapi::as_refusal([&] { alone.set(name, settings); });
  if (alone.layers().empty())
    refuse("a layer cannot be called {}, which INI files reserve", name);
}

nntr::Model &model_of(const Layer::State &layer) {
  if (!layer.network)
    refuse("the layer {} has no weights, as it is not in a model", layer.name);
  return layer.network->initialized("reach its weights");
}

std::vector<nntr::WeightSummary> weights_of(const Layer::State &layer) {
  model_of(layer);
  const nntr::Summary &summary = layer.network->summary("reach its weights");
  std::vector<nntr::WeightSummary> weights;
  if (const nntr::LayerSummary *node = layer.network->built_layer(layer.name))
    for (size_t index : node->weights)
      weights.push_back(summary.weights[index]);
  return weights;
}

} // namespace

std::unique_ptr<Layer> createLayer(const std::string &type, const PropertyList &properties) {
  auto layer = std::make_unique<Layer>(type);
  layer->setProperty(properties);
  return layer;
}

Layer::Layer(const std::string &type)
    : state{std::make_unique<State>(State{.settings = {{"type", ccapi::lower_case(type)}}})} {
  if (getType().starts_with("backbone_"))
    refuse("{}: TensorFlow Lite and NNStreamer are not supported; convert the model to ONNX, and "
           "name it as a backbone in an INI file",
           type);
  if (getType() == "time_dist")
    refuse("time_dist is no layer of its own; set distribute=true on the layer that it would hold");
  check_layer("layer", state->settings);
}

Layer::Layer(std::unique_ptr<State> state) : state{std::move(state)} {}
Layer::~Layer() = default;

const std::string Layer::getType() const { return ccapi::lower_case(getProperty("type")); }
const std::string Layer::getName() const noexcept { return state->name; }

void Layer::setProperty(const PropertyList &values) {
  nntr::Settings changes = ccapi::parse(values);
  const std::string name = ccapi::lower_case(ccapi::take(changes, "name").value_or(state->name));
  if (changes.contains("type"))
    refuse("a layer's type is fixed when it is created");
  if (state->is_generated)
    refuse("{} is made by the model; set the properties of the layer that it follows", state->name);
  check_layer(name.empty() ? "layer" : name, ccapi::merged(state->settings, changes));

  if (!state->network) {
    state->name = name;
    state->settings = ccapi::merged(state->settings, changes);
    return;
  }
  if (name != state->name) {
    if (state->network->stage != ccapi::Network::Stage::Described)
      refuse("{} cannot be renamed, as its model is compiled", state->name);
    state->network->blueprint.rename(*this, name);
  }
  state->network->change({{&state->settings, std::move(changes)}});
}

std::string Layer::getProperty(const std::string &key) const {
  const std::string wanted = ccapi::lower_case(key);
  if (wanted == "name")
    return state->name;
  const auto found = state->settings.find(wanted);
  return found == state->settings.end() ? "" : found->second;
}

const std::string &Layer::getWeightName(unsigned int index) {
  const auto weights = weights_of(*state);
  if (index >= weights.size())
    refuse("{} has {} weights, so there is no weight {}", state->name, weights.size(), index);
  return state->weight_names[index] = ccapi::with_colon(weights[index].name);
}

const std::vector<float *> Layer::getWeights() {
  std::vector<float *> weights;
  std::vector<TensorDim> dimensions;
  getWeights(weights, dimensions);
  return weights;
}

void Layer::getWeights(std::vector<float *> &weights, std::vector<TensorDim> &dimensions) {
  for (const nntr::WeightSummary &weight : weights_of(*state)) {
    weights.push_back(state->network->lent.lend(model_of(*state), weight.name));
    dimensions.push_back(ccapi::dimension_of(weight.shape));
  }
}

void Layer::setWeights(const std::vector<float *> &weights) {
  const auto own = weights_of(*state);
  if (weights.size() != own.size() || std::ranges::count(weights, nullptr) > 0)
    refuse("{} takes {} weights, none of them null, but {} were given", state->name, own.size(),
           weights.size());
  nntr::NamedWeights named;
  for (size_t i = 0; i < own.size(); ++i)
    named[own[i].name] = {weights[i], ccapi::dimension_of(own[i].shape).getDataLen()};
  ccapi::as_refusal([&] { state->network->lent.set(model_of(*state), named); });
}

} // namespace ml::train
