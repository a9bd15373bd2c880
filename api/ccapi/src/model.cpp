#include "api/ccapi/src/network.h"
#include "api/ccapi/src/reference_layers.h"

#include <system_error>

namespace ml::train {

using ccapi::refuse;
using Stage = ccapi::Network::Stage;

namespace {

std::vector<TensorDim> dimensions_of(const std::vector<nntr::Port> &ports, size_t batch) {
  std::vector<TensorDim> dimensions;
  dimensions.reserve(ports.size());
  for (const nntr::Port &port : ports)
    dimensions.push_back(ccapi::dimension_of(port.shape, batch));
  return dimensions;
}

/// For the members that tell of bad input by their result.
int status_of(ccapi::Network &network, const std::function<void()> &action) {
  try {
    action();
    return ML_ERROR_NONE;
  } catch (const std::invalid_argument &error) {
    return network.report(ML_ERROR_INVALID_PARAMETER, error.what());
  } catch (const std::system_error &error) {
    return network.report(ML_ERROR_PERMISSION_DENIED, error.what());
  }
}

int too_late(ccapi::Network &network, std::string_view action) {
  return network.report(ML_ERROR_NOT_SUPPORTED,
                        fmt::format("the model is initialized, so it cannot {}", action));
}

} // namespace

std::string getVersion() { return "0.6.0"; }

std::unique_ptr<Model> createModel(ModelType type, const PropertyList &properties) {
  if (type != ModelType::NEURAL_NET)
    refuse("the only type of model is NEURAL_NET");
  auto model = std::make_unique<Model>();
  model->setProperty(properties);
  return model;
}

std::unique_ptr<Model> copyConfiguration(Model &from) {
  if (from.getInitialized())
    refuse("a model is copied before it is initialized");
  auto model = std::make_unique<Model>();
  model->state->copy_from(*from.state);
  return model;
}

Model::Model() : state{std::make_unique<State>()} {}
Model::~Model() = default;

int Model::loadFromConfig(const std::string &path) {
  return status_of(*state, [&] { state->read(path); });
}

void Model::setProperty(const PropertyList &values) { state->set(ccapi::parse(values)); }

int Model::addLayer(const std::shared_ptr<Layer> &layer) {
  if (getInitialized())
    return too_late(*state, "take another layer");
  return status_of(*state, [&] { state->add(layer); });
}

void Model::addWithReferenceLayers(const std::vector<std::shared_ptr<Layer>> &reference,
                                   const std::string &scope, const PropertyList &input_layers,
                                   const PropertyList &start_layers, const PropertyList &end_layers,
                                   ReferenceLayersType type, const PropertyList &type_properties) {
  if (getInitialized())
    refuse("the model is initialized, so it cannot take more layers");
  for (const auto &layer : ccapi::copy_layers(
           reference, {scope, input_layers, start_layers, end_layers, type, type_properties}))
    state->add(layer);
}

int Model::setOptimizer(const std::shared_ptr<Optimizer> &optimizer) {
  if (getInitialized())
    return too_late(*state, "take another optimizer");
  if (!optimizer)
    return state->report(ML_ERROR_INVALID_PARAMETER, "the optimizer is null");
  state->blueprint.optimizer = optimizer;
  return ML_ERROR_NONE;
}

int Model::setDataset(const DatasetModeType &mode, const std::shared_ptr<Dataset> &dataset) {
  if (static_cast<size_t>(mode) >= state->blueprint.datasets.size())
    return state->report(ML_ERROR_INVALID_PARAMETER, "a data set's mode is TRAIN, VALID or TEST");
  if (!dataset && mode == DatasetModeType::MODE_TRAIN)
    return state->report(ML_ERROR_INVALID_PARAMETER, "the training set is null");
  state->blueprint.datasets[static_cast<size_t>(mode)] = dataset;
  return ML_ERROR_NONE;
}

int Model::compile(ExecutionMode mode) {
  if (getInitialized())
    return too_late(*state, "be compiled again");
  state->compile(mode == ExecutionMode::INFERENCE);
  return ML_ERROR_NONE;
}

int Model::initialize(ExecutionMode mode) {
  if (getInitialized())
    return too_late(*state, "be initialized again");
  if (!getCompiled())
    return state->report(ML_ERROR_NOT_SUPPORTED, "compile the model before you initialize it");
  if (mode == ExecutionMode::TRAIN && !state->is_for_inference && !state->blueprint.has_optimizer())
    return state->report(ML_ERROR_INVALID_PARAMETER,
                         "the model has no optimizer; set one, or initialize it for inference");
  state->initialize();
  return ML_ERROR_NONE;
}

int Model::reinitialize() { return allocate(); }

int Model::allocate(ExecutionMode) {
  return getInitialized() ? ML_ERROR_NONE
                          : state->report(ML_ERROR_NOT_SUPPORTED, "initialize the model first");
}

void Model::resetInputDimension(const std::vector<TensorDim> &dimensions) {
  const std::vector<nntr::Port> &inputs = state->summary("change its inputs").inputs;
  if (dimensions.size() != inputs.size())
    refuse("the model has {} inputs, but {} shapes were given", inputs.size(), dimensions.size());

  std::map<std::string, std::string> shapes; // a layer may have several inputs
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::string &list = shapes[inputs[i].name];
    list += fmt::format("{}{}:{}:{}", list.empty() ? "" : ",", dimensions[i].channel(),
                        dimensions[i].height(), dimensions[i].width());
  }
  std::vector<ccapi::Network::Change> changes{
      {&state->blueprint.settings, {{"batch_size", std::to_string(dimensions[0].batch())}}}};
  for (const auto &[name, list] : shapes)
    changes.push_back({&Layer::State::of(*state->layer(name)).settings, {{"input_shape", list}}});
  state->change(changes);
}

std::vector<TensorDim> Model::getInputDimension() {
  const nntr::Summary &summary = state->summary("ask for its inputs");
  return dimensions_of(summary.inputs, summary.batch_size);
}

std::vector<TensorDim> Model::getOutputDimension() {
  const nntr::Summary &summary = state->summary("ask for its outputs");
  if (summary.labels.empty())
    refuse("the model has no loss, and so no labels whose shapes this gives");
  return dimensions_of(summary.labels, summary.batch_size);
}

int Model::getLayer(const char *name, std::shared_ptr<Layer> *layer) {
  if (!name || !layer)
    return state->report(ML_ERROR_INVALID_PARAMETER, "the name or the place for the layer is null");
  *layer = state->layer(ccapi::lower_case(name));
  return ML_ERROR_NONE;
}

void Model::forEachLayer(
    const std::function<void(Layer &, nntrainer::RunLayerContext &, void *)> &visit,
    void *user_data) {
  // A copy, as `visit` may change the model.
  const std::vector<nntr::LayerSummary> nodes = state->summary("visit its layers").layers;
  nntrainer::RunLayerContext context;
  for (const nntr::LayerSummary &node : nodes)
    visit(*state->layer(node.name), context, user_data);
}

bool Model::getCompiled() const { return state->stage != Stage::Described; }
bool Model::getInitialized() const { return state->stage == Stage::Initialized; }
bool Model::getLoadedFromConfig() const { return state->is_from_file; }
const std::string &Model::getLastError() const { return state->last_error; }

void Model::setWarningHandler(std::function<void(const std::string &)> handler) {
  state->on_warning = std::move(handler);
}

void Model::cancel() noexcept { state->cancel(); }

nntr::Model &Model::native() { return state->ready("use it"); }

} // namespace ml::train
