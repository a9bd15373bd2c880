#include "nntrainer/formats/ini.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini_loader.h"
#include "nntrainer/formats/ini_syntax.h"

#include <algorithm>

namespace nntrainer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view optimizer_name = "optimizer";
constexpr std::string_view scheduler_name = "learningratescheduler";

Description describe_model(ini::Loader &loader, std::vector<Section> sections,
                           const std::string &name) {
  if (sections.empty())
    fail("{}: the file is empty, or holds only comments; a model needs [Model] and layers", name);
  if (std::ranges::find(sections, "model", &Section::name) == sections.end())
    fail("{}: there is no [Model] section; such a file can only be a backbone of another model",
         name);

  Description description;
  for (const Section &section : sections) {
    if (section.name == "model")
      description.model = section;
    else if (section.name == optimizer_name)
      description.optimizer = section;
    else if (section.name == scheduler_name)
      description.scheduler = section;
    else if (ini::is_reserved(section.name))
      description.data_sets.push_back(section);
  }
  description.layers = loader.layers_of(std::move(sections), name);
  return description;
}

void resolve_paths(Section &section, std::initializer_list<std::string_view> keys,
                   const fs::path &folder) {
  for (Setting &setting : section.settings)
    if (std::ranges::find(keys, setting.key) != keys.end())
      setting.value = (folder / setting.value).string();
}

Section &section_to_change(Description &description, const std::string &name) {
  if (name == description.model.name)
    return description.model;
  if (name == optimizer_name || name == scheduler_name) {
    auto &section = name == optimizer_name ? description.optimizer : description.scheduler;
    if (!section)
      section = Section{.name = name, .file = description.model.file};
    return *section;
  }

  std::vector<std::string_view> known{description.model.name, optimizer_name, scheduler_name};
  for (std::vector<Section> *group : {&description.data_sets, &description.layers}) {
    for (Section &section : *group) {
      if (section.name == name)
        return section;
      known.push_back(section.name);
    }
  }
  fail("the model has no section [{}]{}", name, did_you_mean(name, known));
}

} // namespace

Description read_ini(const std::string &path, const Warn &warn) {
  // A path that cannot be resolved cannot be opened either, which gives the better message.
  std::error_code unresolved;
  const fs::path folder = fs::canonical(path, unresolved).parent_path();
  ini::Loader loader{folder, warn};
  Description description = describe_model(loader, loader.read(path), path);

  resolve_paths(description.model, {"save_path"}, folder);
  for (Section &section : description.data_sets)
    if (section.name == "dataset")
      resolve_paths(section, {"traindata", "validdata", "testdata", "labeldata"}, folder);
  return description;
}

Description parse_ini(std::string_view text, const std::string &name, const Warn &warn) {
  ini::Loader loader{std::nullopt, warn};
  return describe_model(loader, loader.parse(text, name), name);
}

std::string print_ini(const Description &description) {
  std::string text = ini::print_section(description.model);
  const auto add = [&](const Section &section) { text += '\n' + ini::print_section(section); };
  if (description.optimizer)
    add(*description.optimizer);
  if (description.scheduler)
    add(*description.scheduler);
  std::ranges::for_each(description.data_sets, add);
  std::ranges::for_each(description.layers, ini::check_layer_name);
  std::ranges::for_each(description.layers, add);
  if (text.size() > most_ini_bytes || description.layers.size() > most_ini_layers)
    fail("the model is too large for INI text, which holds at most {} layers in {} MiB",
         most_ini_layers, most_ini_bytes >> 20);
  return text;
}

void apply_override(Description &description, std::string_view assignment) {
  at_place(fmt::format("cannot set \"{}\":", assignment), [&] {
    const size_t equals = assignment.find('=');
    const std::string_view target = assignment.substr(0, equals);
    const size_t dot = target.rfind('.');
    if (equals == assignment.npos || dot == target.npos)
      fail("expected section.key=value, such as model.batch_size=32");
    const std::string key = lower_case(trim(target.substr(dot + 1)));
    const std::string_view value = trim(assignment.substr(equals + 1));
    if (key.empty() || value.empty())
      fail("the {} is missing", key.empty() ? "key" : "value");
    section_to_change(description, lower_case(trim(target.substr(0, dot))))
        .set(key, std::string{value});
  });
}

} // namespace nntrainer
