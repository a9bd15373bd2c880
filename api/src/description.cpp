#include "api/src/description.h"

#include "nntrainer/formats/ini_loader.h"
#include "nntrainer/graph/layer_section.h"
#include "nntrainer/layers/registry.h"
#include "nntrainer/models/settings.h"
#include "nntrainer/models/transfer/backbone.h"

#include <algorithm>

namespace nntr {

namespace engine = nntrainer;

namespace {

using engine::Section;

/// The optimizer or the scheduler, if the name is that of one.
template <class Sections> auto *single_section(Sections &all, std::string_view name) {
  return name == "optimizer"               ? &all.optimizer
         : name == "learningratescheduler" ? &all.scheduler
                                           : nullptr;
}

void check_type(const Section &section) {
  const engine::Setting *type = section.find("type");
  engine::at_place(section.place("type"), [&] {
    if (type && section.name == "optimizer")
      engine::find_optimizer_type(type->value);
    if (engine::ini::is_reserved(section.name) || section.find("backbone"))
      return;
    if (!type)
      engine::fail("a layer needs a type");
    engine::find_layer_type(engine::lower_case(type->value));
  });
}

/// Reads the section as a model will, and lets pass what a later setting could still mend.
void check_so_far(const Section &section, const engine::Description &alone) {
  const bool is_layer = !engine::ini::is_reserved(section.name);
  if (is_layer)
    engine::ini::check_layer_name(section);
  check_type(section);
  try {
    if (is_layer && section.find("backbone"))
      engine::read_backbone_options(section);
    else if (is_layer)
      static_cast<void>(engine::LayerSection{section});
    else
      static_cast<void>(engine::Settings{alone, [](const std::string &) {}});
  } catch (const engine::SettingError &) {
    throw;
  } catch (const engine::Error &) {
    return;
  }
}

} // namespace

Description::State::State(engine::Description given) : all{std::move(given)} {
  number_layers_from(0);
}

const Section *Description::State::find(const std::string &name) const {
  if (name == all.model.name)
    return &all.model;
  if (const auto *single = single_section(all, name))
    return *single ? &**single : nullptr;
  if (const auto layer = layer_numbers.find(name); layer != layer_numbers.end())
    return &all.layers[layer->second];
  const auto data_set = std::ranges::find(all.data_sets, name, &Section::name);
  return data_set == all.data_sets.end() ? nullptr : &*data_set;
}

void Description::State::put(Section section) {
  if (const Section *old = find(section.name)) {
    *const_cast<Section *>(old) = std::move(section);
  } else if (auto *single = single_section(all, section.name)) {
    *single = std::move(section);
  } else if (engine::ini::is_reserved(section.name)) {
    all.data_sets.push_back(std::move(section));
  } else {
    all.layers.push_back(std::move(section));
    number_layers_from(all.layers.size() - 1);
  }
}

void Description::State::erase(const std::string &name) {
  if (name == all.model.name) {
    all.model.settings.clear();
  } else if (auto *single = single_section(all, name)) {
    single->reset();
  } else if (const auto layer = layer_numbers.extract(name)) {
    all.layers.erase(all.layers.begin() + static_cast<std::ptrdiff_t>(layer.mapped()));
    number_layers_from(layer.mapped());
  } else {
    std::erase_if(all.data_sets, [&](const Section &each) { return each.name == name; });
  }
}

void Description::State::number_layers_from(size_t first) {
  for (size_t number = first; number < all.layers.size(); ++number)
    layer_numbers[all.layers[number].name] = number;
}

Description::Description() : state{std::make_unique<State>()} {}
Description::Description(const Description &other) : state{std::make_unique<State>(*other.state)} {}
Description::~Description() = default;

Description &Description::operator=(const Description &other) {
  state = std::make_unique<State>(*other.state);
  return *this;
}

Description Description::load(const std::string &path,
                              const std::function<void(const std::string &)> &on_warning) {
  Description description;
  *description.state = State{engine::read_ini(path, on_warning)};
  return description;
}

std::vector<std::string> Description::layers() const {
  std::vector<std::string> names;
  names.reserve(state->sections().layers.size());
  for (const Section &layer : state->sections().layers)
    names.push_back(layer.name);
  return names;
}

bool Description::has(std::string_view section) const {
  return state->find(engine::lower_case(section)) != nullptr;
}

Settings Description::settings(std::string_view section) const {
  Settings settings;
  if (const Section *found = state->find(engine::lower_case(section)))
    for (const engine::Setting &setting : found->settings)
      settings[setting.key] = setting.value;
  return settings;
}

void Description::set(std::string_view section, const Settings &settings) {
  const std::string name = engine::lower_case(section);
  const Section *old = state->find(name);
  Section changed = old ? *old : Section{.name = name};
  for (const auto &[given, value] : settings) {
    const std::string key = engine::lower_case(given);
    if (value.empty())
      changed.erase(key);
    else if (!changed.find(key) || changed.find(key)->value != value) // or its line would be lost
      changed.set(key, value);
  }
  State alone;
  alone.put(changed);
  check_so_far(changed, alone.sections());
  state->put(std::move(changed));
}

void Description::erase(std::string_view section) { state->erase(engine::lower_case(section)); }

std::string Description::ini() const { return engine::print_ini(state->sections()); }

} // namespace nntr
