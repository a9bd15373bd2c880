#pragma once

#include "nntrainer/base/section.h"
#include "nntrainer/base/value.h"

#include <tuple>

namespace nntrainer {

/// Ties a key to a member of an options struct, whose initial value is the default. A tuple of
/// these drives parsing, validation and the reference page.
template <class Options, class T> struct Property {
  constexpr Property(std::string_view key, T Options::*member, Rule rule, std::string_view meaning)
      : key{key}, member{member}, rule{rule}, meaning{meaning} {}
  constexpr Property(std::string_view key, T Options::*member, std::string_view meaning)
      : Property{key, member, Rule{}, meaning} {}

  std::string_view key;
  T Options::*member;
  Rule rule;
  std::string_view meaning;
};

/// An unknown key or a bad value: a fault that no further setting could mend.
class SettingError : public Error {
public:
  using Error::Error;
};

/// Reads one section into any number of options structs, and then objects to what is left over.
class SectionReader {
public:
  explicit SectionReader(const Section &section) : section{section} {}

  template <class Options, class... Properties>
  Options read(const std::tuple<Properties...> &properties) {
    Options options{};
    std::apply([&](const auto &...property) { (read_one(options, property), ...); }, properties);
    return options;
  }

  /// One key that is in no table.
  template <class T> std::optional<T> read_key(std::string_view key, const Rule &rule = {}) {
    const Setting *setting = take(key, rule);
    try {
      return setting ? std::make_optional<T>(Value<T>::parse(setting->value, rule)) : std::nullopt;
    } catch (const Error &error) {
      reject(*setting, error);
    }
  }

  /// Accepts a key that the caller reads by other means, or that has no effect.
  void allow(std::string_view key) { known.emplace_back(key); }

  /// Throws for an unknown key, and then for a missing one: a typo causes both, and the first
  /// message is the useful one. `owner` names what has the properties, such as "conv2d".
  void finish(std::string_view owner) const;

private:
  template <class Options, class Base, class T>
  void read_one(Options &options, const Property<Base, T> &property) {
    if (std::optional<T> value = read_key<T>(property.key, property.rule))
      options.*property.member = std::move(*value);
  }

  const Setting *take(std::string_view key, const Rule &rule);
  [[noreturn]] void reject(const Setting &setting, const Error &cause) const;

  const Section &section;
  std::vector<std::string> known, missing;
};

/// A property as the reference page shows it.
struct PropertyInfo {
  std::string_view key;
  std::string form;
  std::string default_value;
  Rule rule;
  std::string_view meaning;
};

template <class Options, class... Properties>
std::vector<PropertyInfo> describe(const std::tuple<Properties...> &properties) {
  const Options defaults{};
  [[maybe_unused]] const auto info = [&]<class Base, class T>(const Property<Base, T> &property) {
    return PropertyInfo{property.key, Value<T>::form(), Value<T>::print(defaults.*property.member),
                        property.rule, property.meaning};
  };
  return std::apply([&](const auto &...each) { return std::vector<PropertyInfo>{info(each)...}; },
                    properties);
}

} // namespace nntrainer
