#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string_view>

namespace nntrainer {

/// An object in one of a model's JSON files. Every error names the file and the key.
class JsonObject {
public:
  static constexpr size_t most_bytes = size_t{32} << 20;

  /// Without keys.
  JsonObject() = default;
  static JsonObject read(const std::string &path);
  static JsonObject read_if_present(const std::string &path);
  static JsonObject parse(std::string_view text, const std::string &path);

  /// This, with `fallback`'s values for the keys that it lacks. A null counts as a value here.
  JsonObject over(const JsonObject &fallback) const;

  /// Whether it is there and not null.
  bool has(std::string_view key) const;
  bool is_text(std::string_view key) const;
  std::vector<std::string> keys() const;

  /// Nothing if the key is absent or null. T is bool, size_t, float, std::string or JsonObject, or
  /// a vector of size_t, std::string or JsonObject, for which one item stands for a list of one.
  template <class T> std::optional<T> find(std::string_view key) const;

  template <class T> T get(std::string_view key) const {
    if (std::optional<T> value = find<T>(key))
      return std::move(*value);
    refuse(key, "it is needed");
  }

  /// Throws `config.json: "key" is 3: <reason>`.
  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const;

private:
  const nlohmann::json *value_of(std::string_view key) const;
  template <class T> T as(const nlohmann::json &value, std::string_view key) const;

  std::string path;
  /// The keys that lead here, each followed by a dot.
  std::string prefix;
  /// In the order in which they are asked.
  std::vector<const nlohmann::json *> objects;
  /// Keeps alive the documents that `objects` point into.
  std::vector<std::shared_ptr<const void>> documents;
};

} // namespace nntrainer
