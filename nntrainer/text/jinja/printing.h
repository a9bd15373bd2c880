#pragma once

#include "nntrainer/text/jinja/value.h"

#include <optional>

namespace nntrainer::jinja {

/// Appends Python's `str(value)`.
void print(const Value &value, Text &out);
Text to_text(const Value &value);

/// The options of Python's `json.dumps`.
struct JsonStyle {
  bool ascii_only = false;
  bool sorts_keys = false;
  std::optional<Text> indent;
  Text after_item{", "}, after_key{": "};
};
Text to_json(const Value &value, const JsonStyle &style);

} // namespace nntrainer::jinja
