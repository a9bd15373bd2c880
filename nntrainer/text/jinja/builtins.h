#pragma once

#include "nntrainer/text/jinja/arguments.h"

// An unknown name is an error only when it is reached, so a branch that never runs does no harm.
namespace nntrainer::jinja {

/// `value | name(arguments)`.
Value apply_filter(std::string_view name, const Value &value, const Arguments &arguments);

/// `value is name(arguments)`.
bool apply_test(std::string_view name, const Value &value, const Arguments &arguments);

bool has_method(const Value &object, std::string_view name);
/// `object.name(arguments)`.
Value call_method(std::string_view name, const Value &object, const Arguments &arguments);

/// A global function, or undefined.
Value find_function(std::string_view name);

/// A row in a table of builtins.
template <class Signature> struct Builtin {
  std::string_view name;
  Signature *run;
};

template <class Signature, size_t N>
Signature *look_up(const Builtin<Signature> (&table)[N], std::string_view name) {
  for (const Builtin<Signature> &builtin : table)
    if (builtin.name == name)
      return builtin.run;
  return nullptr;
}

/// Of a filter or a method.
using Operation = Value(const Value &, const Arguments &);

/// The filters that go through the items of a value; null for any other name.
Operation *find_sequence_filter(std::string_view name);

} // namespace nntrainer::jinja
