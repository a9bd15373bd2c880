#include "nntrainer/formats/ini_loader.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/value.h"
#include "nntrainer/formats/ini_syntax.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace nntrainer::ini {
namespace {

using Renames = std::unordered_map<std::string, std::string>;

[[noreturn]] void refuse_runtime(const Section &section, std::string_view key) {
  fail("{} {} = {}: the TensorFlow Lite and NNStreamer runtimes are not supported, so a backbone "
       "must be an .onnx, .gguf or .ini file; convert the model to ONNX",
       section.place(key), key, section.find(key)->value);
}

bool names_layers(const Setting &setting) {
  return setting.key == "input_layers" || setting.key == "label_layers" ||
         setting.key == "shared_from";
}

void drop_spaces_in_names(std::span<Section> sections) {
  if (std::ranges::none_of(sections,
                           [](const Section &s) { return s.name.find(' ') != s.name.npos; }))
    return;
  for (Section &section : sections) {
    section.name = without_spaces(section.name);
    for (Setting &setting : section.settings)
      if (names_layers(setting))
        setting.value = without_spaces(setting.value);
  }
}

void check_layer(const Section &layer) {
  check_layer_name(layer);
  const Setting *type = layer.find("type");
  if (!type) {
    std::vector<std::string_view> keys;
    keys.reserve(layer.settings.size());
    for (const Setting &setting : layer.settings)
      keys.push_back(setting.key);
    fail("{} a layer needs `type` or `backbone`, but this section has only {}{}", layer.place(),
         join(keys, ", "), did_you_mean(layer.name, reserved_names));
  }
  if (const std::string name = lower_case(type->value);
      name == "backbone_tflite" || name == "backbone_nnstreamer")
    refuse_runtime(layer, "type");
}

/// Rewrites a list of connections, each `name` or `name(output)`.
void follow_renames(Section &layer, const Renames &renames) {
  for (Setting &setting : layer.settings) {
    if (!names_layers(setting))
      continue;
    std::vector<std::string> items;
    for (std::string_view item : split(setting.value, ',')) {
      item = trim(item, " \t[]");
      const std::string_view name = item.substr(0, item.find('('));
      const auto renamed = renames.find(lower_case(trim(name)));
      items.emplace_back(item);
      if (renamed != renames.end())
        items.back().replace(0, name.size(), renamed->second);
    }
    setting.value = join(items, ",");
  }
}

/// Collects the layers of one file. Of two with one name, the later gets a number appended.
class LayerList {
public:
  explicit LayerList(std::span<const Section> sections) {
    for (const Section &section : sections)
      spoken_for.insert(section.name);
  }

  void add(Section layer, const Warn &warn) {
    if (!present.insert(layer.name).second) {
      std::string name = fresh_name(layer.name);
      warn(fmt::format("{} a backbone has a layer of this name, so this one is called {}",
                       layer.place(), name));
      layer.name = std::move(name);
    }
    layers.push_back(std::move(layer));
  }

  void splice(std::vector<Section> backbone) {
    for (const Section &layer : backbone)
      spoken_for.insert(layer.name);
    Renames renames;
    for (Section &layer : backbone)
      if (!present.insert(layer.name).second)
        layer.name = renames.emplace(layer.name, fresh_name(layer.name)).first->second;
    for (Section &layer : backbone) {
      if (!renames.empty())
        follow_renames(layer, renames);
      layers.push_back(std::move(layer));
    }
  }

  std::vector<Section> take() { return std::move(layers); }

private:
  std::string fresh_name(const std::string &stem) {
    for (;;)
      if (std::string name = stem + std::to_string(counter++); spoken_for.insert(name).second)
        return *present.insert(name).first;
  }

  std::vector<Section> layers;
  std::unordered_set<std::string> present;
  /// Also the names that are yet to come.
  std::unordered_set<std::string> spoken_for;
  size_t counter = 0;
};

} // namespace

bool is_reserved(std::string_view name) {
  return std::ranges::find(reserved_names, name) != reserved_names.end();
}

void check_layer_name(const Section &layer) {
  const std::string &name = layer.name;
  if (name.empty() || name.find_first_not_of(name_characters) != name.npos ||
      name.find_first_of(name_punctuation) == 0)
    fail("{} a layer's name starts with a letter or digit, and goes on with letters, digits and "
         "- _ . /",
         layer.place());
  if (name.size() > longest_name)
    fail("{} a layer's name has at most {} characters", layer.place(), longest_name);
  if (is_reserved(name))
    fail("{} a layer cannot have this name, which INI files reserve", layer.place());
}

void refuse_more_layers(const Section &layer) {
  fail("{} a model has at most {} layers, with its backbones", layer.place(), most_ini_layers);
}

Loader::Loader(std::optional<std::filesystem::path> folder, const Warn &warn)
    : folder{std::move(folder)}, warn{warn ? warn : [](const std::string &) {}} {}

void Loader::check_size(size_t more_bytes, const std::string &name) const {
  if (byte_count + more_bytes > most_ini_bytes)
    fail("{}: too large for an INI model, which has at most {} MiB with its backbones", name,
         most_ini_bytes >> 20);
}

std::vector<Section> Loader::read(const std::string &path) {
  const InputFile file{path};
  check_size(file.size(), path);
  return parse(file.read_all(), path);
}

std::vector<Section> Loader::parse(std::string_view text, const std::string &name) {
  check_size(text.size(), name);
  byte_count += text.size();
  constexpr size_t too_many = most_ini_layers + reserved_names.size() + 1;
  std::vector<Section> sections = parse_sections(text, name, too_many, warn);
  if (sections.size() == too_many)
    refuse_more_layers(sections.back());
  drop_spaces_in_names(sections);
  // A program may leave these two at their defaults, and its model must be read back.
  for (const Section &section : sections)
    if (section.settings.empty() && section.name != "model" && section.name != "optimizer")
      fail("{} this section has no keys; give it some, or remove it", section.place());
  return sections;
}

std::vector<Section> Loader::layers_of(std::vector<Section> sections, const std::string &name) {
  std::erase_if(sections, [](const Section &section) { return is_reserved(section.name); });
  if (sections.empty())
    fail("{}: there are no layers; add a section such as [fc] with `type = fully_connected`", name);

  open_files.push_back(name);
  LayerList list{sections};
  for (Section &section : sections) {
    if (const Setting *backbone = section.find("backbone"); !backbone) {
      check_layer(section);
    } else if (extension_of(backbone->value) == ".ini") {
      list.splice(backbone_layers(section));
      continue;
    } else {
      std::ranges::find(section.settings, "backbone", &Setting::key)->value = path_of(section);
    }
    if (++layer_count > most_ini_layers)
      refuse_more_layers(section);
    if (const Setting *own = section.find("name"); own && lower_case(own->value) != section.name)
      warn(section.place("name") + " name is ignored: a layer is named after its section");
    section.erase("name");
    list.add(std::move(section), warn);
  }
  open_files.pop_back();
  return list.take();
}

std::string Loader::path_of(const Section &backbone) const {
  const std::string &given = backbone.find("backbone")->value;
  const std::string kind = extension_of(given);
  if (kind != ".ini" && kind != ".onnx" && kind != ".gguf")
    refuse_runtime(backbone, "backbone");
  if (!folder && kind == ".ini")
    fail("{} only an INI file can have a backbone in INI; put the layers of {} here",
         backbone.place("backbone"), given);
  return folder ? (*folder / given).string() : given;
}

std::vector<Section> Loader::backbone_layers(const Section &backbone) {
  const std::string path = path_of(backbone), place = backbone.place("backbone");
  for (const std::string &open : open_files)
    if (std::error_code missing; std::filesystem::equivalent(open, path, missing))
      fail("{} the backbones form a cycle: {} -> {}", place, join(open_files, " -> "), path);
  if (open_files.size() > most_backbone_depth)
    fail("{} backbones nest at most {} deep", place, most_backbone_depth);

  bool trainable = true;
  for (const Setting &setting : backbone.settings) {
    const std::string where = fmt::format("{} {}", backbone.place(setting.key), setting.key);
    if (setting.key == "trainable")
      trainable = at_place(fmt::format("{} = {}:", where, setting.value),
                           [&] { return Value<bool>::parse(setting.value); });
    else if (setting.key != "backbone")
      warn(where + " is ignored: an INI backbone takes only `trainable`");
  }

  std::vector<Section> layers = layers_of(at_place(place, [&] { return read(path); }), path);
  for (Section &layer : layers)
    layer.set("trainable", Value<bool>::print(trainable));
  return layers;
}

} // namespace nntrainer::ini
