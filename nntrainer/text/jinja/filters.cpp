#include "nntrainer/base/error.h"
#include "nntrainer/base/real_text.h"
#include "nntrainer/base/text.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/characters.h"
#include "nntrainer/text/jinja/operators.h"
#include "nntrainer/text/jinja/printing.h"

#include <cmath>
#include <optional>
#include <utility>

namespace nntrainer::jinja {
namespace {

Value length(const Value &value) {
  if (const Text *text = value.as<Text>())
    return count_characters(text->view());
  if (const List *list = value.as<List>(); list && list->kind != List::Kind::Generator)
    return list->items.size();
  if (const Dict *dict = value.as<Dict>())
    return dict->entries.size();
  if (!value.is_undefined())
    fail("{} has no length", value.description());
  return 0;
}

Value absolute(const Value &value) { return calculate("*", value, value.number() < 0 ? -1 : 1); }

Value string(const Value &value) { return value.as<Text>() ? value : to_text(value); }

template <Case kind> Value change_case(const Value &value) { return to_case(to_text(value), kind); }

/// Unlike the method, this starts words only after a space, a dash or an opening bracket.
Value title(const Value &value) {
  bool in_word = false;
  return map_characters(to_text(value), [&](const Character &c) {
    const bool is_gap = is_space(c) || find("-({[<", c.bytes) != std::string_view::npos;
    const Case kind = std::exchange(in_word, !is_gap) ? Case::Lower : Case::Upper;
    return std::string{to_case(Text{c.bytes}, kind).view()};
  });
}

Value items(const Value &value) {
  const Value pairs = value.is_undefined() ? value : call_method("items", value, {});
  return List{items_of(pairs), List::Kind::Generator};
}

constexpr Builtin<Value(const Value &)> plain_filters[] = {
    {"abs", absolute},  {"capitalize", change_case<Case::Capitalized>},
    {"count", length},  {"items", items},
    {"length", length}, {"lower", change_case<Case::Lower>},
    {"safe", string},   {"string", string},
    {"title", title},   {"upper", change_case<Case::Upper>},
};

Value or_default(const Value &value, const Arguments &arguments) {
  const auto [otherwise, when_false] = arguments.bind({"default_value", "boolean"});
  if (!value.is_undefined() && (value.is_true() || !when_false.is_true()))
    return value;
  return arguments.positional.empty() && otherwise.is_undefined() ? Text{} : otherwise;
}

template <class Number> std::optional<Number> parse_number(const Value &value) {
  if (!value.as<Text>())
    return {};
  spend_on_bytes(value.text().size());
  std::string_view text = trim(value.text().view());
  text.remove_prefix(text.starts_with('+'));
  Number number{};
  const auto [end, error] = read_number(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{number}
                                                                  : std::nullopt;
}

std::optional<double> as_float(const Value &value) {
  return value.is_number() || value.is_undefined() ? value.number() : parse_number<double>(value);
}

Value to_float(const Value &value, const Arguments &arguments) {
  const auto [otherwise] = arguments.bind({"default"});
  const std::optional<double> number = as_float(value);
  return number ? *number : otherwise.is_undefined() ? 0.0 : otherwise;
}

Value to_integer(const Value &value, const Arguments &arguments) {
  const auto [otherwise] = arguments.bind({"default"});
  if (const auto exact = value.is_integer() ? value.integer() : parse_number<int64_t>(value))
    return *exact;
  const std::optional<double> number = as_float(value);
  if (!number || !std::isfinite(*number))
    return otherwise.is_undefined() ? 0 : otherwise;
  if (std::abs(*number) >= 0x1p63)
    fail("{} does not fit in 64 bits", *number);
  return static_cast<int64_t>(*number);
}

Value trim_text(const Value &value, const Arguments &arguments) {
  return call_method("strip", string(value), arguments);
}

Value replace(const Value &value, const Arguments &arguments) {
  const auto [old, replacement, count] = arguments.bind({"old", "new", "count"});
  return call_method("replace", string(value), {{string(old), string(replacement), count}});
}

/// A string, or that many spaces.
Text indentation(const Value &width) {
  return (width.as<Text>() ? width : calculate("*", Text{" "}, width)).text();
}

Value indent(const Value &value, const Arguments &arguments) {
  const auto [width, first, blank] = arguments.bind({"width", "first", "blank"});
  const Text margin = indentation(width.is_undefined() ? 4 : width);
  const std::vector<Value> lines = items_of(call_method("split", value, {{Text{"\n"}}}));
  Text indented;
  for (size_t i = 0; i < lines.size(); ++i) {
    indented.append(i > 0 ? "\n" : "");
    if (i == 0 ? first.is_true() : lines[i].is_true() || blank.is_true())
      indented.append(margin);
    indented.append(lines[i].text());
  }
  return indented;
}

/// transformers' own, which unlike Jinja's keeps the order of keys and escapes no HTML.
Value json(const Value &value, const Arguments &arguments) {
  const auto [ascii_only, width, separators, sorts_keys] =
      arguments.bind({"ensure_ascii", "indent", "separators", "sort_keys"});
  JsonStyle style{.ascii_only = ascii_only.is_true(), .sorts_keys = sorts_keys.is_true()};
  if (width.is_given()) {
    style.indent = indentation(width);
    style.after_item = Text{","};
  }
  if (separators.is_given()) {
    const auto [after_item, after_key] = Arguments{items_of(separators)}.bind({"item", "key"});
    style.after_item = after_item.text();
    style.after_key = after_key.text();
  }
  return to_json(value, style);
}

constexpr Builtin<Operation> filters[] = {
    {"d", or_default},   {"default", or_default}, {"float", to_float}, {"indent", indent},
    {"int", to_integer}, {"replace", replace},    {"tojson", json},    {"trim", trim_text},
};

} // namespace

Value apply_filter(std::string_view name, const Value &value, const Arguments &arguments) {
  if (const auto plain = look_up(plain_filters, name)) {
    arguments.expect_none();
    return plain(value);
  }
  for (Operation *filter : {look_up(filters, name), find_sequence_filter(name)})
    if (filter)
      return filter(value, arguments);
  fail("the filter \"{}\" is not supported", name);
}

} // namespace nntrainer::jinja
