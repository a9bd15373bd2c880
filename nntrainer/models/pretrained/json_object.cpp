#include "nntrainer/models/pretrained/json_object.h"

#include "nntrainer/base/utf8.h"
#include "nntrainer/base/value.h"
#include "nntrainer/formats/json_nesting.h"
#include "nntrainer/formats/tensor_file.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <filesystem>

namespace nntrainer {

using Json = nlohmann::json;

JsonObject JsonObject::read(const std::string &path) {
  const InputFile file{path};
  if (file.size() > most_bytes)
    fail("{}: it has {} bytes, but the limit is {} MiB", path, file.size(), most_bytes >> 20);
  return parse(file.read_all(), path);
}

JsonObject JsonObject::read_if_present(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? read(path) : JsonObject{};
}

JsonObject JsonObject::parse(std::string_view text, const std::string &path) {
  at_place(path + ":", [&] {
    refuse_failed_download(std::as_bytes(std::span{text}));
    check_json_nesting(text);
  });
  std::shared_ptr<const Json> root;
  try {
    root = std::make_shared<Json>(Json::parse(text));
  } catch (const Json::exception &error) {
    require_utf8(text, path);
    const std::string_view message = error.what();
    fail("{}: this is not valid JSON: {}", path, message.substr(message.find(' ') + 1, 200));
  }
  if (!root->is_object())
    fail("{}: expected a JSON object, in braces", path);
  JsonObject object;
  object.path = path;
  object.objects = {root.get()};
  object.documents = {root};
  return object;
}

JsonObject JsonObject::over(const JsonObject &fallback) const {
  if (objects.empty())
    return fallback;
  JsonObject both = *this;
  both.objects.insert(both.objects.end(), fallback.objects.begin(), fallback.objects.end());
  both.documents.insert(both.documents.end(), fallback.documents.begin(), fallback.documents.end());
  return both;
}

const Json *JsonObject::value_of(std::string_view key) const {
  for (const Json *object : objects)
    if (const auto found = object->find(key); found != object->end())
      return found->is_null() ? nullptr : &*found;
  return nullptr;
}

bool JsonObject::has(std::string_view key) const { return value_of(key) != nullptr; }

bool JsonObject::is_text(std::string_view key) const {
  return has(key) && value_of(key)->is_string();
}

std::vector<std::string> JsonObject::keys() const {
  std::vector<std::string> names;
  for (const Json *object : objects)
    for (auto item = object->begin(); item != object->end(); ++item)
      names.push_back(item.key());
  return names;
}

template <class T> T JsonObject::as(const Json &value, std::string_view key) const {
  const auto expect = [&](bool holds, std::string_view what) {
    if (!holds)
      refuse(key, fmt::format("expected {}", what));
  };
  if constexpr (std::is_same_v<T, bool>) {
    expect(value.is_boolean(), "true or false");
    return value.get<bool>();
  } else if constexpr (std::is_same_v<T, size_t>) {
    const double number = value.is_number() ? value.get<double>() : -1;
    expect(number >= 0 && number <= Value<size_t>::largest && number == std::floor(number),
           "a whole number from 0 to 2147483647");
    return static_cast<size_t>(number);
  } else if constexpr (std::is_same_v<T, float>) {
    expect(value.is_number() && std::abs(value.get<double>()) <= std::numeric_limits<float>::max(),
           "a number");
    return value.get<float>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(value.is_string(), "text");
    return value.get<std::string>();
  } else if constexpr (std::is_same_v<T, JsonObject>) {
    expect(value.is_object(), "an object");
    JsonObject inner = *this;
    inner.prefix += fmt::format("{}.", key);
    inner.objects = {&value};
    return inner;
  } else {
    if (!value.is_array())
      return {as<typename T::value_type>(value, key)};
    T items;
    for (const Json &item : value)
      items.push_back(as<typename T::value_type>(item, key));
    return items;
  }
}

template <class T> std::optional<T> JsonObject::find(std::string_view key) const {
  const Json *value = value_of(key);
  return value ? std::optional{as<T>(*value, key)} : std::nullopt;
}

template std::optional<bool> JsonObject::find(std::string_view) const;
template std::optional<size_t> JsonObject::find(std::string_view) const;
template std::optional<float> JsonObject::find(std::string_view) const;
template std::optional<std::string> JsonObject::find(std::string_view) const;
template std::optional<JsonObject> JsonObject::find(std::string_view) const;
template std::optional<std::vector<size_t>> JsonObject::find(std::string_view) const;
template std::optional<std::vector<std::string>> JsonObject::find(std::string_view) const;
template std::optional<std::vector<JsonObject>> JsonObject::find(std::string_view) const;

void JsonObject::refuse(std::string_view key, std::string_view reason) const {
  const Json *value = value_of(key);
  // Printing a list or an object would recurse as deeply as the file nests.
  const std::string shown = !value                   ? "missing"
                            : value->is_structured() ? fmt::format("an {}", value->type_name())
                                                     : value->dump(-1, ' ', true).substr(0, 100);
  fail("{}: \"{}{}\" is {}: {}", path, prefix, key, shown, reason);
}

} // namespace nntrainer
