#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/operators.h"

namespace nntrainer::jinja {
namespace {

template <class T> bool holds(const Value &value) { return value.as<T>(); }

bool leaves(const Value &value, const Value &divisor, int remainder) {
  return equal(calculate("%", value, divisor), remainder);
}

bool is_iterable(const Value &value) {
  return value.as<Text>() || value.as<List>() || value.as<Dict>() || value.is_undefined();
}

bool is_sequence(const Value &value) {
  return is_iterable(value) &&
         !(value.as<List>() && value.as<List>()->kind == List::Kind::Generator);
}

constexpr Builtin<bool(const Value &)> properties[] = {
    {"boolean", holds<bool>},
    {"callable", [](const Value &v) { return v.as<Function>() || v.is_undefined(); }},
    {"defined", [](const Value &v) { return !v.is_undefined(); }},
    {"even", [](const Value &v) { return leaves(v, 2, 0); }},
    {"false", [](const Value &v) { return v.is_same_as(false); }},
    {"float", holds<double>},
    {"integer", holds<int64_t>},
    {"iterable", is_iterable},
    {"mapping", holds<Dict>},
    {"none", holds<std::nullptr_t>},
    {"number", [](const Value &v) { return v.is_number(); }},
    {"odd", [](const Value &v) { return leaves(v, 2, 1); }},
    {"sequence", is_sequence},
    {"string", holds<Text>},
    {"true", [](const Value &v) { return v.is_same_as(true); }},
    {"undefined", holds<Undefined>},
};

constexpr std::pair<std::string_view, std::string_view> comparisons[] = {
    {"eq", "=="}, {"equalto", "=="}, {"ne", "!="},         {"lt", "<"},  {"lessthan", "<"},
    {"le", "<="}, {"gt", ">"},       {"greaterthan", ">"}, {"ge", ">="}, {"in", "in"},
};

} // namespace

bool apply_test(std::string_view name, const Value &value, const Arguments &arguments) {
  if (const auto has_property = look_up(properties, name)) {
    arguments.expect_none();
    return has_property(value);
  }
  const auto other = [&] { return arguments.bind({"other"})[0]; };
  for (const auto &[word, symbol] : comparisons)
    if (name == word || name == symbol)
      return compare(symbol, value, other());
  if (name == "sameas")
    return value.is_same_as(other());
  if (name == "divisibleby")
    return leaves(value, other(), 0);
  fail("the test \"{}\" is not supported", name);
}

} // namespace nntrainer::jinja
