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

std::optional<Section> *single_section(engine::Description &description, std::string_view name) {
  return name == "optimizer"               ? &description.optimizer
         : name == "learningratescheduler" ? &description.scheduler
                                           : nullptr;
}

std::vector<Section> &list_for(engine::Description &description, std::string_view name) {
  return engine::ini::is_reserved(name) ? description.data_sets : description.layers;
}

Section *find(engine::Description &description, std::string_view name) {
  if (name == description.model.name)
    return &description.model;
  if (auto *single = single_section(description, name))
    return *single ? &**single : nullptr;
  std::vector<Section> &list = list_for(description, name);
  const auto found = std::ranges::find(list, name, &Section::name);
  return found == list.end() ? nullptr : &*found;
}

void put(engine::Description &description, Section section) {
  if (Section *old = find(description, section.name))
    *old = std::move(section);
  else if (auto *single = single_section(description, section.name))
    *single = std::move(section);
  else
    list_for(description, section.name).push_back(std::move(section));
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
void check_so_far(const Section &section) {
  const bool is_layer = !engine::ini::is_reserved(section.name);
  if (is_layer)
    engine::ini::check_layer_name(section);
  check_type(section);
  engine::Description alone;
  put(alone, section);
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
  description.state->sections = engine::read_ini(path, on_warning);
  return description;
}

std::vector<std::string> Description::layers() const {
  std::vector<std::string> names;
  names.reserve(state->sections.layers.size());
  for (const Section &layer : state->sections.layers)
    names.push_back(layer.name);
  return names;
}

bool Description::has(std::string_view section) const {
  return find(state->sections, engine::lower_case(section)) != nullptr;
}

Settings Description::settings(std::string_view section) const {
  Settings settings;
  if (const Section *found = find(state->sections, engine::lower_case(section)))
    for (const engine::Setting &setting : found->settings)
      settings[setting.key] = setting.value;
  return settings;
}

void Description::set(std::string_view section, const Settings &settings) {
  const std::string name = engine::lower_case(section);
  const Section *old = find(state->sections, name);
  Section changed = old ? *old : Section{.name = name};
  for (const auto &[given, value] : settings) {
    const std::string key = engine::lower_case(given);
    if (value.empty())
      changed.erase(key);
    else if (!changed.find(key) || changed.find(key)->value != value) // or its line would be lost
      changed.set(key, value);
  }
  check_so_far(changed);
  put(state->sections, std::move(changed));
}

void Description::erase(std::string_view section) {
  const std::string name = engine::lower_case(section);
  if (name == state->sections.model.name)
    state->sections.model.settings.clear();
  else if (auto *single = single_section(state->sections, name))
    single->reset();
  else
    std::erase_if(list_for(state->sections, name),
                  [&](const Section &each) { return each.name == name; });
}

std::string Description::ini() const { return engine::print_ini(state->sections); }

} // namespace nntr
