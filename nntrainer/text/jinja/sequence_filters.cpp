#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/access.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/characters.h"
#include "nntrainer/text/jinja/operators.h"
#include "nntrainer/text/jinja/printing.h"

#include <algorithm>

namespace nntrainer::jinja {
namespace {

/// Follows an `attribute` argument such as "function.name" or 0, if there is one.
Value follow(const Value &path, Value item) {
  if (!path.as<Text>())
    return path.is_given() ? subscript(item, path) : item;
  for (const Value &step : items_of(call_method("split", path, {{Text{"."}}})))
    item = subscript(item, apply_filter("int", step, {{step}}));
  return item;
}

/// An item, and what it is ordered by.
struct Keyed {
  Value key, item;
};

std::vector<Keyed> with_keys(const Value &value, const Value &path, const Value &case_sensitive) {
  std::vector<Keyed> keyed;
  for (const Value &item : items_of(value)) {
    const Value key = follow(path, item);
    const bool folds = key.as<Text>() && !case_sensitive.is_true();
    keyed.push_back({folds ? to_case(key.text(), Case::Lower) : key, item});
  }
  return keyed;
}

List sorted(std::vector<Keyed> keyed, bool descending) {
  std::ranges::stable_sort(keyed, [&](const Keyed &a, const Keyed &b) {
    return descending ? less(b.key, a.key) : less(a.key, b.key);
  });
  List list;
  for (const Keyed &entry : keyed)
    list.items.push_back(entry.item);
  return list;
}

Value sort(const Value &value, const Arguments &arguments) {
  const auto [descending, case_sensitive, path] =
      arguments.bind({"reverse", "case_sensitive", "attribute"});
  return sorted(with_keys(value, path, case_sensitive), descending.is_true());
}

Value sort_dict(const Value &value, const Arguments &arguments) {
  const auto [case_sensitive, by, descending] = arguments.bind({"case_sensitive", "by", "reverse"});
  const size_t column = by.is_given() && by.text().view() == "value" ? 1 : 0;
  return sorted(with_keys(call_method("items", value, {}), column, case_sensitive),
                descending.is_true());
}

Value unique(const Value &value, const Arguments &arguments) {
  const auto [case_sensitive, path] = arguments.bind({"case_sensitive", "attribute"});
  Dict firsts;
  for (const Keyed &entry : with_keys(value, path, case_sensitive))
    if (!firsts.find(entry.key))
      firsts.entries.emplace_back(entry.key, entry.item);
  return List{items_of(call_method("values", std::move(firsts), {})), List::Kind::Generator};
}

template <bool largest> Value extreme(const Value &value, const Arguments &arguments) {
  const auto [case_sensitive, path] = arguments.bind({"case_sensitive", "attribute"});
  const List list = sorted(with_keys(value, path, case_sensitive), largest);
  return list.items.empty() ? Value{} : list.items.front();
}

Value sum(const Value &value, const Arguments &arguments) {
  const auto [path, start] = arguments.bind({"attribute", "start"});
  Value total = start.is_undefined() ? 0 : start;
  for (const Value &item : items_of(value))
    total = calculate("+", total, follow(path, item));
  return total;
}

Value join(const Value &value, const Arguments &arguments) {
  const auto [separator, path] = arguments.bind({"d", "attribute"});
  List parts;
  for (const Value &item : items_of(value))
    parts.items.emplace_back(to_text(follow(path, item)));
  return call_method("join", to_text(separator), {{std::move(parts)}});
}

Value to_list(const Value &value, const Arguments &arguments) {
  arguments.expect_none();
  return List{items_of(value)};
}

template <int64_t index> Value item_at(const Value &value, const Arguments &arguments) {
  return subscript(to_list(value, arguments), index);
}

Value reverse(const Value &value, const Arguments &arguments) {
  arguments.expect_none();
  if (value.as<Text>())
    return slice(value, nullptr, nullptr, -1);
  const std::vector<Value> items = items_of(value);
  return List{{items.rbegin(), items.rend()}, List::Kind::Generator};
}

/// Jinja's generators take any false value, such as none, for an empty list.
std::vector<Value> items_if_true(const Value &value) {
  return value.is_true() ? items_of(value) : std::vector<Value>{};
}

Value map(const Value &value, const Arguments &arguments) {
  List mapped{items_if_true(value), List::Kind::Generator};
  if (arguments.positional.empty()) {
    const auto [path, otherwise] = arguments.bind({"attribute", "default"});
    for (Value &item : mapped.items)
      if (item = follow(path, item); item.is_undefined() && otherwise.is_given())
        item = otherwise;
    return mapped;
  }
  // Each further "map" among the arguments is a level of recursion.
  if (arguments.positional.size() > max_nesting)
    fail("\"map\" has more than {} arguments", max_nesting);
  Arguments rest = arguments;
  const Value filter = rest.take_first();
  for (Value &item : mapped.items)
    item = apply_filter(filter.text().view(), item, rest);
  return mapped;
}

template <bool keeps, bool has_path> Value select(const Value &value, const Arguments &arguments) {
  Arguments rest = arguments;
  const Value path = has_path ? rest.take_first() : Value{};
  const Value test = rest.positional.empty() ? Value{} : rest.take_first();
  List selected{items_if_true(value), List::Kind::Generator};
  std::erase_if(selected.items, [&](const Value &item) {
    const Value tested = follow(path, item);
    return keeps !=
           (test.is_given() ? apply_test(test.text().view(), tested, rest) : tested.is_true());
  });
  return selected;
}

constexpr Builtin<Operation> filters[] = {
    {"dictsort", sort_dict},
    {"first", item_at<0>},
    {"join", join},
    {"last", item_at<-1>},
    {"list", to_list},
    {"map", map},
    {"max", extreme<true>},
    {"min", extreme<false>},
    {"reject", select<false, false>},
    {"rejectattr", select<false, true>},
    {"reverse", reverse},
    {"select", select<true, false>},
    {"selectattr", select<true, true>},
    {"sort", sort},
    {"sum", sum},
    {"unique", unique},
};

} // namespace

Operation *find_sequence_filter(std::string_view name) { return look_up(filters, name); }

} // namespace nntrainer::jinja
