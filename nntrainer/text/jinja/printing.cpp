#include "nntrainer/text/jinja/printing.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/characters.h"
#include "nntrainer/text/jinja/operators.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::jinja {
namespace {

std::string number_text(const Value &value) {
  if (value.is_integer())
    return std::to_string(value.integer());
  const std::string text = std::isnan(value.number()) ? "nan" : fmt::format("{}", value.number());
  return text.find_first_not_of("-0123456789") == text.npos ? text + ".0" : text;
}

/// A backslash and a letter if `code` is one of `escaped`, or else "".
std::string short_escape(int32_t code, std::string_view escaped, std::string_view letters) {
  const size_t i = code < 0x80 ? escaped.find(static_cast<char>(code)) : escaped.npos;
  return i == escaped.npos ? "" : std::string{'\\', letters[i]};
}

std::string python_escape(const Character &c, char quote) {
  if (c.code == quote)
    return {'\\', quote};
  if (std::string escape = short_escape(c.code, "\\\n\r\t", "\\nrt"); !escape.empty())
    return escape;
  if (c.code < 0 || is_printable(c))
    return std::string{c.bytes};
  return c.code <= 0xFF     ? fmt::format("\\x{:02x}", c.code)
         : c.code <= 0xFFFF ? fmt::format("\\u{:04x}", c.code)
                            : fmt::format("\\U{:08x}", c.code);
}

std::string json_escape(const Character &c, bool ascii_only) {
  if (std::string escape = short_escape(c.code, "\"\\\b\f\n\r\t", "\"\\bfnrt"); !escape.empty())
    return escape;
  if (c.code < 0 || (c.code >= ' ' && (c.code <= '~' || !ascii_only)))
    return std::string{c.bytes};
  if (c.code <= 0xFFFF)
    return fmt::format("\\u{:04x}", c.code);
  const int32_t rest = c.code - 0x10000;
  return fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + (rest >> 10), 0xDC00 + (rest & 0x3FF));
}

void print_quoted(const Text &text, char quote, FunctionRef<std::string(const Character &)> escape,
                  Text &out) {
  out.append(std::string{quote});
  out.append(map_characters(text, escape));
  out.append(std::string{quote});
}

/// The items of a list or tuple, or else null.
const std::vector<Value> *printable_items(const Value &value) {
  const List *list = value.as<List>();
  const bool prints = list && (list->kind == List::Kind::List || list->kind == List::Kind::Tuple);
  return prints ? &list->items : nullptr;
}

/// Python's `repr`.
void print_literal(const Value &value, Text &out) {
  if (const Text *text = value.as<Text>()) {
    const auto has = [&](char c) { return text->view().find(c) != std::string_view::npos; };
    const char quote = has('\'') && !has('"') ? '"' : '\'';
    print_quoted(
        *text, quote, [&](const Character &c) { return python_escape(c, quote); }, out);
  } else if (const auto *items = printable_items(value)) {
    const bool is_tuple = value.as<List>()->kind == List::Kind::Tuple;
    out.append(is_tuple ? "(" : "[");
    for (size_t i = 0; i < items->size(); ++i) {
      out.append(i > 0 ? ", " : "");
      print_literal((*items)[i], out);
    }
    out.append(!is_tuple ? "]" : items->size() == 1 ? ",)" : ")");
  } else if (const Dict *dict = value.as<Dict>()) {
    out.append("{");
    for (size_t i = 0; i < dict->entries.size(); ++i) {
      out.append(i > 0 ? ", " : "");
      print_literal(dict->entries[i].first, out);
      out.append(": ");
      print_literal(dict->entries[i].second, out);
    }
    out.append("}");
  } else if (value.as<bool>()) {
    out.append(value.is_true() ? "True" : "False");
  } else if (value.is_number()) {
    out.append(number_text(value));
  } else if (!value.is_given()) {
    out.append(value.is_none() ? "None" : "Undefined");
  } else {
    fail("{} cannot be printed", value.description());
  }
}

class JsonWriter {
public:
  explicit JsonWriter(const JsonStyle &style) : style{style} {}

  void write(const Value &value) {
    if (const Text *text = value.as<Text>())
      write_string(*text);
    else if (const auto *items = printable_items(value))
      write_each("[]", items->size(), [&](size_t i) { write((*items)[i]); });
    else if (const Dict *dict = value.as<Dict>())
      write_object(dict->entries);
    else
      out.append(scalar(value));
  }

  Text out;

private:
  static std::string scalar(const Value &value) {
    if (value.is_none())
      return "null";
    if (value.as<bool>())
      return value.is_true() ? "true" : "false";
    if (!value.is_number() || !std::isfinite(value.number()))
      fail("{} cannot be written as JSON", value.description());
    return number_text(value);
  }

  void write_string(const Text &text) {
    const auto escape = [&](const Character &c) { return json_escape(c, style.ascii_only); };
    print_quoted(text, '"', escape, out);
  }

  void write_object(std::vector<std::pair<Value, Value>> entries) {
    if (style.sorts_keys)
      std::ranges::stable_sort(entries, less, &std::pair<Value, Value>::first);
    write_each("{}", entries.size(), [&](size_t i) {
      const Value &key = entries[i].first;
      write_string(key.as<Text>() ? key.text() : Text{scalar(key)});
      out.append(style.after_key);
      write(entries[i].second);
    });
  }

  void write_each(std::string_view brackets, size_t count, FunctionRef<void(size_t)> write_item) {
    out.append(brackets.substr(0, 1));
    ++level;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0)
        out.append(style.after_item);
      break_line();
      write_item(i);
    }
    --level;
    if (count > 0)
      break_line();
    out.append(brackets.substr(1));
  }

  void break_line() {
    if (!style.indent)
      return;
    out.append("\n");
    for (size_t i = 0; i < level; ++i)
      out.append(*style.indent);
  }

  const JsonStyle &style;
  size_t level = 0;
};

} // namespace

void print(const Value &value, Text &out) {
  if (const Text *text = value.as<Text>())
    out.append(*text);
  else if (!value.is_undefined())
    print_literal(value, out);
}

Text to_text(const Value &value) {
  Text text;
  print(value, text);
  return text;
}

Text to_json(const Value &value, const JsonStyle &style) {
  JsonWriter writer{style};
  writer.write(value);
  return std::move(writer.out);
}

} // namespace nntrainer::jinja
