#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <array>
#include <limits>
#include <optional>

namespace nntrainer {

/// What a property accepts beyond its type. The range applies to every number in the value.
struct Rule {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;
  bool excludes_high = false;
  bool is_required = false;

  /// "at least 1", or "" for an unbounded range.
  std::string range_text() const;
};

constexpr Rule at_least(double low) { return {.low = low}; }
constexpr Rule above(double low) { return {.low = low, .excludes_low = true}; }
constexpr Rule between(double low, double high) { return {.low = low, .high = high}; }
constexpr Rule strictly_between(double low, double high) { return {low, high, true, true}; }
constexpr Rule from_up_to(double low, double high) { return {low, high, false, true}; }
constexpr Rule required(Rule rule = {}) {
  rule.is_required = true;
  return rule;
}

/// How a type is read from and written as a property's text. Specialise it for a new type:
/// `parse` throws an Error such as "expected a whole number"; `form` names the type in the docs.
template <class T> struct Value;

template <> struct Value<bool> {
  static bool parse(std::string_view text, const Rule & = {});
  static std::string print(bool value) { return value ? "true" : "false"; }
  static std::string form() { return "true, false"; }
};

template <> struct Value<size_t> {
  /// Keeps sums and products of two counts, such as a padded size, far from overflow.
  static constexpr size_t largest = std::numeric_limits<int32_t>::max();

  static size_t parse(std::string_view text, const Rule &rule = {});
  static std::string print(size_t value) { return std::to_string(value); }
  static std::string form() { return "integer"; }
};

template <> struct Value<int> {
  static int parse(std::string_view text, const Rule &rule = {});
  static std::string print(int value) { return std::to_string(value); }
  static std::string form() { return "integer"; }
};

template <> struct Value<float> {
  static float parse(std::string_view text, const Rule &rule = {});
  static std::string print(float value);
  static std::string form() { return "number"; }
};

template <> struct Value<std::string> {
  static std::string parse(std::string_view text, const Rule & = {}) { return std::string{text}; }
  static std::string print(const std::string &value) { return value; }
  static std::string form() { return "text"; }
};

/// The position of `text` among `names`, in any letter case.
size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

/// The items of a comma-separated list, which may stand in square brackets.
std::vector<std::string_view> list_items(std::string_view text);

template <class... Names> constexpr auto choices(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

/// An enum is a property type once `names_of(E)` beside it returns `choices(...)` in its order.
template <class E>
  requires std::is_enum_v<E>
struct Value<E> {
  static constexpr auto names = names_of(E{});

  static E parse(std::string_view text, const Rule & = {}) {
    return static_cast<E>(parse_choice(text, names));
  }
  static std::string print(E value) { return std::string{names[static_cast<size_t>(value)]}; }
  static std::string form() { return join(names, ", "); }
};

template <class T> struct Value<std::optional<T>> {
  static std::optional<T> parse(std::string_view text, const Rule &rule = {}) {
    return Value<T>::parse(text, rule);
  }
  static std::string print(const std::optional<T> &value) {
    return value ? Value<T>::print(*value) : "";
  }
  static std::string form() { return Value<T>::form(); }
};

template <class T> struct Value<std::vector<T>> {
  static std::vector<T> parse(std::string_view text, const Rule &rule = {}) {
    std::vector<T> values;
    for (std::string_view item : list_items(text))
      values.push_back(Value<T>::parse(item, rule));
    return values;
  }
  static std::string print(std::span<const T> values) {
    std::string text;
    for (const T &value : values)
      text += (text.empty() ? "" : ",") + Value<T>::print(value);
    return text;
  }
  static std::string form() { return Value<T>::form() + " list"; }
};

/// A list of fixed length. One item stands for all: `kernel_size = 3` is `3,3`.
template <class T, size_t N> struct Value<std::array<T, N>> {
  static std::array<T, N> parse(std::string_view text, const Rule &rule = {}) {
    const auto items = list_items(text);
    if (items.size() != N && items.size() != 1)
      fail("expected {} values separated by commas", N);
    std::array<T, N> values;
    for (size_t i = 0; i < N; ++i)
      values[i] = Value<T>::parse(items[i % items.size()], rule);
    return values;
  }
  static std::string print(const std::array<T, N> &values) {
    return Value<std::vector<T>>::print(values);
  }
  static std::string form() { return fmt::format("{} × {}", N, Value<T>::form()); }
};

} // namespace nntrainer
