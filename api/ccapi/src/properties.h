#pragma once

#include "nntr/description.h"
#include "nntrainer/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>

// Reading `key=value` strings. It is all inline, as the C API's library uses it too.
namespace ccapi {

using nntrainer::lower_case;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args &&...args) {
  throw std::invalid_argument{fmt::vformat(format, fmt::make_format_args(args...))};
}

/// Our own API has one kind of error, and nntrainer's callers expect this one for bad input.
template <class Action> decltype(auto) as_refusal(Action &&action) {
  try {
    return action();
  } catch (const std::runtime_error &error) {
    throw std::invalid_argument{error.what()};
  }
}

inline std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in{text};
  for (std::string part; std::getline(in, part, separator);)
    parts.push_back(part);
  return parts;
}

/// nntrainer drops all spaces and brackets.
inline std::string tidied(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '[' || c == ']'; });
  return text;
}

inline nntr::Settings parse(const std::vector<std::string> &properties) {
  nntr::Settings settings;
  for (const std::string &group : properties)
    for (const std::string &property : split(group, '|')) {
      const size_t equals = property.find('=');
      const std::string key = lower_case(tidied(property.substr(0, equals)));
      std::string value = equals == property.npos ? "" : property.substr(equals + 1);
      // A path keeps the spaces and brackets within it.
      value = key.ends_with("path") ? std::string{nntrainer::trim(value, " ")} : tidied(value);
      if (key.empty() || value.empty())
        refuse("a property is key=value, and \"{}\" is not", property);
      settings[key] = std::move(value);
    }
  return settings;
}

inline nntr::Settings merged(nntr::Settings settings, const nntr::Settings &changes) {
  for (const auto &[key, value] : changes)
    settings[key] = value;
  return settings;
}

/// Removes a key, and gives its value.
inline std::optional<std::string> take(nntr::Settings &settings, const std::string &key) {
  auto entry = settings.extract(key);
  return entry ? std::optional{std::move(entry.mapped())} : std::nullopt;
}

/// For a number that is not negative, a `bool` or an address.
template <class T> std::optional<T> take(nntr::Settings &settings, const std::string &key) {
  const std::optional<std::string> text = take(settings, key);
  if (!text)
    return std::nullopt;
  std::istringstream in{lower_case(*text)};
  in.imbue(std::locale::classic());
  T value{};
  if (text->starts_with('-') || !(in >> std::boolalpha >> value) || in.peek() != EOF)
    refuse("{}={}: expected {}", key, *text,
           std::is_same_v<T, bool>       ? "true or false"
           : std::is_pointer_v<T>        ? "an address in hexadecimal"
           : std::is_floating_point_v<T> ? "a number of at least 0"
                                         : "a whole number of at least 0");
  return value;
}

/// After the known keys have been taken.
inline void refuse_rest(const nntr::Settings &rest, std::string_view owner,
                        std::string_view known) {
  if (!rest.empty())
    refuse("{} has no property \"{}\"; it takes {}", owner, rest.begin()->first, known);
}

} // namespace ccapi
