#include "api/ccapi/src/blueprint.h"

namespace ccapi {

using namespace ml::train;

namespace {

constexpr const char *data_sections[] = {"train_set", "valid_set", "test_set"};

bool describes_optimizer(const nntr::Description &description) {
  return description.has("optimizer") || description.settings("model").contains("optimizer");
}

void erase_optimizer(nntr::Description &description) {
  description.erase("optimizer");
  description.erase("learningratescheduler");
  nntr::Settings older_keys;
  for (const char *key :
       {"optimizer", "learning_rate", "decay_rate", "decay_steps", "beta1", "beta2", "epsilon"})
    older_keys[key] = "";
  description.set("model", older_keys);
}

} // namespace

void Blueprint::take_in(const nntr::Description &description) {
  file = description;
  for (const auto &[key, value] : file.settings("model"))
    settings.erase(key);
  if (describes_optimizer(file))
    optimizer.reset();
  for (const std::string &name : file.layers())
    add(Layer::State::make(name, file.settings(name)));
}

void Blueprint::add(const std::shared_ptr<Layer> &layer) {
  std::string &name = Layer::State::of(*layer).name;
  const std::string stem = name.empty() ? layer->getType() : name;
  while (name.empty() || by_name.contains(name))
    name = stem + std::to_string(counter++);
  ordered.push_back(layer);
  by_name[name] = layer;
}

void Blueprint::rename(Layer &layer, const std::string &name) {
  if (by_name.contains(name))
    refuse("the model already has a layer called {}", name);
  auto entry = by_name.extract(layer.getName());
  entry.key() = Layer::State::of(layer).name = name;
  by_name.insert(std::move(entry));
}

std::shared_ptr<Layer> Blueprint::find(const std::string &name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

Blueprint Blueprint::copy() const {
  Blueprint twin;
  twin.settings = settings;
  twin.optimizer = optimizer;
  twin.file = file;
  for (const auto &layer : ordered)
    twin.add(Layer::State::make(layer->getName(), Layer::State::of(*layer).settings));
  return twin;
}

std::function<void()> Blueprint::undoing() {
  std::vector<nntr::Settings *> sections{&settings};
  for (const auto &layer : ordered)
    sections.push_back(&Layer::State::of(*layer).settings);
  Optimizer::State *own = optimizer ? &Optimizer::State::of(*optimizer) : nullptr;
  const auto scheduler = own ? own->scheduler : nullptr;
  if (own)
    sections.push_back(&own->settings);
  if (scheduler)
    sections.push_back(&LearningRateScheduler::State::of(*scheduler).settings);

  std::vector<nntr::Settings> values;
  values.reserve(sections.size());
  for (const nntr::Settings *section : sections)
    values.push_back(*section);
  return [=, alive = optimizer] {
    for (size_t i = 0; i < sections.size(); ++i)
      *sections[i] = values[i];
    if (own)
      own->scheduler = scheduler;
  };
}

nntr::Description Blueprint::describe() const {
  nntr::Description description = file;
  if (optimizer) {
    erase_optimizer(description);
    const auto [own, schedule] = optimization();
    description.set("optimizer", own);
    if (!schedule.empty())
      description.set("learningratescheduler", schedule);
  }
  description.set("model", settings);
  describe_layers(description);
  return description;
}

nntr::Description Blueprint::describe_with_data() const {
  nntr::Description description = describe();
  for (size_t mode = 0; mode < datasets.size(); ++mode)
    if (datasets[mode] && !Dataset::State::of(*datasets[mode]).path.empty())
      description.set(data_sections[mode],
                      {{"type", "file"}, {"path", Dataset::State::of(*datasets[mode]).path}});
  return description;
}

void Blueprint::describe_layers(nntr::Description &description) const {
  const std::vector<std::string> names = file.layers();
  if (std::ranges::mismatch(names, ordered, {}, {}, &Layer::getName).in1 != names.end())
    for (auto name = names.rbegin(); name != names.rend(); ++name) // the last moves no other
      description.erase(*name);
  for (const auto &layer : ordered)
    if (const Layer::State &part = Layer::State::of(*layer);
        description.settings(part.name) != part.settings)
      description.set(part.name, part.settings);
}

Blueprint::Optimization Blueprint::optimization() const {
  if (!optimizer)
    return {};
  const Optimizer::State &part = Optimizer::State::of(*optimizer);
  return {part.settings, part.scheduler ? LearningRateScheduler::State::of(*part.scheduler).settings
                                        : nntr::Settings{}};
}

bool Blueprint::has_optimizer() const { return optimizer || describes_optimizer(file); }

bool Blueprint::has_training_data() const {
  return datasets[0] || file.has(data_sections[0]) || file.has("dataset");
}

} // namespace ccapi
