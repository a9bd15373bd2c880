#include "api/ccapi/src/network.h"

#include "api/ccapi/src/access.h"
#include "nntrainer/base/file.h"

#include <utility>

namespace ccapi {

namespace {

/// Takes the keys that are not those of [Model]. Returns whether they change an option.
bool take_options(nntr::Settings &settings, nntr::LoadOptions &options) {
  const auto tied = [&] {
    return std::tuple{options.threads, options.seed, options.memory_limit, options.context,
                      options.type};
  };
  const auto before = tied();
  options.threads = take<size_t>(settings, "threads").value_or(options.threads);
  options.seed = take<uint64_t>(settings, "seed").value_or(options.seed);
  options.memory_limit = take<size_t>(settings, "memory_limit").value_or(options.memory_limit);
  options.context = take<size_t>(settings, "context").value_or(options.context);
  options.type = take(settings, "weight_type").value_or(options.type);
  return tied() != before;
}

/// A description's values are otherwise not checked before it is compiled.
nntr::Description checked(nntr::Description description) {
  std::vector<std::string> sections = description.layers();
  sections.insert(sections.end(), {"model", "optimizer", "learningratescheduler"});
  for (const std::string &section : sections)
    if (description.has(section))
      description.set(section, {});
  return description;
}

} // namespace

Network::Network() {
  options.on_warning = [this](const std::string &message) { warn(message); };
}

Network::~Network() {
  for (const auto &layer : blueprint.layers())
    Layer::State::of(*layer).network = nullptr;
  for (const auto &[name, layer] : generated)
    Layer::State::of(*layer).network = nullptr;
}

void Network::read(const std::string &path, bool names_weights) {
  if (is_from_file || stage != Stage::Described)
    refuse("{}: a model reads one description, before it is compiled", path);
  check_access(path, R_OK);
  if (names_weights || nntrainer::extension_of(path) == ".ini") {
    const nntr::Description description =
        as_refusal([&] { return checked(nntr::Description::load(path, options.on_warning)); });
    const std::string weights = names_weights ? description.settings("model")["save_path"] : "";
    if (!weights.empty())
      check_access(weights, R_OK);
    blueprint.take_in(description);
    weights_path = weights;
  } else {
    replace_model(as_refusal([&] { return nntr::Model::load(path, options); }));
    source = path;
    blueprint.take_in(model->description());
  }
  is_from_file = true;
  adopt_layers();
}

void Network::copy_from(const Network &other) {
  const auto own_warnings = options.on_warning;
  options = other.options;
  options.on_warning = own_warnings;
  on_warning = other.on_warning;
  blueprint = other.blueprint.copy();
  adopt_layers();
}

void Network::adopt_layers() {
  for (const auto &layer : blueprint.layers())
    Layer::State::of(*layer).network = this;
}

void Network::add(const std::shared_ptr<Layer> &layer) {
  if (!layer)
    refuse("the layer is null");
  Layer::State &part = Layer::State::of(*layer);
  if (part.network || part.is_generated)
    refuse("the layer {} already belongs to a model", part.name);
  blueprint.add(layer);
  part.network = this;
  has_changed = true;
}

void Network::set(nntr::Settings changes) {
  nntr::LoadOptions next = options;
  const bool needs_new_model = take_options(changes, next);
  if (needs_new_model && stage == Stage::Initialized)
    refuse("threads, seed, memory_limit, context and weight_type are set before initialization");
  if (changes.contains("type"))
    refuse("a model has no property \"type\"");
  if (changes.contains("tensor_format") && lower_case(changes["tensor_format"]) != "nchw")
    refuse("tensor_format={} is not supported: data is always c:h:w", changes["tensor_format"]);
  check_section("model", merged(blueprint.settings, changes));
  change({{&blueprint.settings, std::move(changes)}});
  if (needs_new_model) {
    options = std::move(next);
    replace_model(std::nullopt);
    has_changed = true;
  }
}

void Network::change(const std::vector<Change> &changes) {
  // Programs freeze their layers one by one, and a rebuild for each would take quadratic time.
  const bool only_freezes = changes.size() == 1 && changes[0].values.size() == 1 &&
                            changes[0].values.contains("trainable");
  const bool checks_now = stage == Stage::Initialized && !is_training && !only_freezes;
  if (checks_now && is_outdated())
    rebuild(); // or a failure below would undo those changes too
  for (const auto &[section, values] : changes) {
    const nntr::Settings before = std::exchange(*section, merged(*section, values));
    has_changed |= before != *section;
  }
  if (checks_now && has_changed)
    rebuild();
}

void Network::compile(bool for_inference) {
  const bool before = std::exchange(is_for_inference, for_inference);
  try {
    rebuild();
  } catch (...) {
    is_for_inference = before;
    throw;
  }
  stage = Stage::Compiled;
}

void Network::initialize() {
  if (is_outdated())
    rebuild();
  if (!weights_path.empty())
    model->load_weights(weights_path, weight_format(weights_path));
  stage = Stage::Initialized;
}

bool Network::is_outdated() const {
  return has_changed || (has_passing_keys && !is_training) ||
         blueprint.optimization() != built_optimization;
}

void Network::rebuild(const nntr::Settings &passing) {
  try {
    build(passing);
  } catch (...) {
    if (stage == Stage::Initialized) // what it has learned must stay within reach
      undo_changes();
    throw;
  }
  undo_changes = blueprint.undoing();
  lent.keep_only(built.weights);
  built_optimization = blueprint.optimization();
  has_changed = false;
  has_passing_keys = !passing.empty();
}

void Network::build(const nntr::Settings &passing) {
  as_refusal([&] {
    nntr::Description description = blueprint.describe();
    description.set("model", passing);
    if (is_for_inference)
      description.set("model", {{"loss", ""}, {"label_smoothing", ""}, {"label_layers", ""}});

    if (!model && !source.empty())
      replace_model(nntr::Model::load(source, options));
    if (!model)
      replace_model(nntr::Model::from_description(description, options));
    else if (!model->is_pretrained())
      model->redescribe(description);
    else if (description.ini() != model->ini())
      refuse("{}: a pretrained language model's layers and properties are fixed", source);
    if (!options.type.empty() && !model->is_pretrained())
      refuse("weight_type is for pretrained language models; others have model_tensor_type");
    built = model->summary();
    built_layers.clear();
    for (const nntr::LayerSummary &layer : built.layers)
      built_layers.emplace(layer.name, &layer);
  });
}

nntr::Model &Network::initialized(std::string_view action) {
  if (stage != Stage::Initialized)
    refuse("compile and initialize the model before you {}", action);
  summary(action);
  return *model;
}

nntr::Model &Network::ready(std::string_view action) {
  as_refusal([&] { lent.hand_back(initialized(action)); });
  return *model;
}

const nntr::Summary &Network::summary(std::string_view action) {
  if (stage == Stage::Described)
    refuse("compile the model before you {}", action);
  if (has_changed && !is_training)
    rebuild();
  return built;
}

const nntr::LayerSummary *Network::built_layer(const std::string &name) const {
  const auto found = built_layers.find(name);
  return found == built_layers.end() ? nullptr : found->second;
}

std::shared_ptr<Layer> Network::layer(const std::string &name) {
  if (auto own = blueprint.find(name))
    return own;
  if (const auto known = generated.find(name); known != generated.end())
    return known->second;
  const nntr::LayerSummary *node = built_layer(name);
  if (!node)
    refuse("the model has no layer \"{}\"", name);
  auto layer = Layer::State::make(name, {{"type", node->type}});
  Layer::State::of(*layer).network = this;
  Layer::State::of(*layer).is_generated = true;
  return generated[name] = layer;
}

void Network::replace_model(std::optional<nntr::Model> next) {
  const std::lock_guard lock{replacing};
  model.swap(next);
}

void Network::cancel() noexcept {
  is_cancelled = true;
  const std::lock_guard lock{replacing};
  if (model)
    model->cancel();
}

void Network::warn(const std::string &message) const {
  if (on_warning)
    on_warning(message);
}

int Network::report(int code, std::string message) {
  last_error = std::move(message);
  return code;
}

std::string weight_format(const std::string &path) {
  const std::string extension = nntrainer::extension_of(path);
  return extension == ".gguf" || extension == ".safetensors" ? "" : "bin";
}

} // namespace ccapi
