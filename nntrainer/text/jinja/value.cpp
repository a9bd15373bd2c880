#include "nntrainer/text/jinja/value.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/budget.h"
#include "nntrainer/text/jinja/characters.h"

#include <algorithm>

namespace nntrainer::jinja {
namespace {

template <class T> std::shared_ptr<const T> share(T content) {
  constexpr size_t steps_per_allocation = 3;
  spend(steps_per_allocation);
  return std::make_shared<const T>(std::move(content));
}

/// The nesting of whatever holds `item`. Only plain data can be held, so values form no cycles,
/// and no macro or loop outlives its scope.
size_t nesting_around(const Value &item) {
  if (item.as<Namespace>() || item.as<Function>() || item.as<Loop *>())
    fail("{} cannot be stored in a list, dictionary or namespace", item.description());
  const size_t nesting = item.as<List>()   ? item.as<List>()->nesting
                         : item.as<Dict>() ? item.as<Dict>()->nesting
                                           : 0;
  if (nesting >= max_nesting)
    fail("lists and dictionaries nest more than {} deep", max_nesting);
  return nesting + 1;
}

[[noreturn]] void fail_for_type(std::string_view wanted, const Value &value) {
  fail("expected {}, but got {}", wanted, value.description());
}

} // namespace

Value::Value(Text text) : content{share(std::move(text))} {}

Value::Value(List list) {
  spend(list.items.size());
  for (const Value &item : list.items)
    list.nesting = std::max(list.nesting, nesting_around(item));
  content = share(std::move(list));
}

Value::Value(Dict dict) {
  spend(2 * dict.entries.size());
  for (const auto &[key, value] : dict.entries)
    dict.nesting = std::max({dict.nesting, nesting_around(key), nesting_around(value)});
  content = share(std::move(dict));
}

Value::Value(Namespace variables) : content{share(std::move(variables))} {}

Value::Value(Function function) : content{share(std::move(function))} {}

bool Value::is_true() const {
  if (is_number())
    return number() != 0;
  if (const Text *text = as<Text>())
    return text->size() > 0;
  if (const List *list = as<List>())
    return !list->items.empty() || list->kind == List::Kind::Generator;
  if (const Dict *dict = as<Dict>())
    return !dict->entries.empty();
  return is_given();
}

bool Value::is_same_as(const Value &other) const {
  const auto is_same = [&]<class T>(const T &mine) {
    if constexpr (std::is_same_v<T, Undefined>)
      return false;
    else
      return std::holds_alternative<T>(other.content) && std::get<T>(other.content) == mine;
  };
  return std::visit(is_same, content);
}

const Text &Value::text() const {
  if (!as<Text>())
    fail_for_type("a string", *this);
  return *as<Text>();
}

const Dict &Value::dict() const {
  if (!as<Dict>())
    fail_for_type("a dictionary", *this);
  return *as<Dict>();
}

int64_t Value::integer() const {
  if (!is_integer())
    fail_for_type("an integer", *this);
  return as<bool>() ? *as<bool>() : *as<int64_t>();
}

double Value::number() const {
  if (!is_number())
    fail_for_type("a number", *this);
  return as<double>() ? *as<double>() : static_cast<double>(integer());
}

std::string Value::description() const {
  if (is_undefined() && !as<Undefined>()->name.empty())
    return fmt::format("the undefined \"{}\"", as<Undefined>()->name);
  constexpr const char *kinds[] = {"a list", "a tuple", "a view", "a generator"};
  constexpr const char *types[] = {
      "an undefined value", "none",        "a boolean",  "an integer", "a float", "a string", "",
      "a dictionary",       "a namespace", "a function", "a loop"};
  static_assert(std::size(types) == std::variant_size_v<decltype(content)>);
  return as<List>() ? kinds[static_cast<size_t>(as<List>()->kind)] : types[content.index()];
}

const Value *Dict::find(const Value &key) const {
  for (const auto &[known, value] : entries)
    if (equal(known, key))
      return &value;
  return nullptr;
}

const Value *Dict::find(std::string_view key) const {
  spend_on_bytes(entries.size() * (key.size() + 1));
  for (const auto &[known, value] : entries)
    if (known.as<Text>() && known.text().view() == key)
      return &value;
  return nullptr;
}

void Dict::set(const Value &key, Value value) {
  nesting = std::max(nesting, nesting_around(value));
  const auto entry =
      std::ranges::find_if(entries, [&](const auto &known) { return equal(known.first, key); });
  if (entry == entries.end())
    entries.emplace_back(key, std::move(value));
  else
    entry->second = std::move(value);
}

bool equal(const Value &a, const Value &b) {
  spend(1);
  if (a.is_integer() && b.is_integer())
    return a.integer() == b.integer();
  if (a.is_number() && b.is_number())
    return a.number() == b.number();
  if (a.as<Text>() && b.as<Text>()) {
    spend_on_bytes(std::min(a.text().size(), b.text().size()));
    return a.text().view() == b.text().view();
  }
  if (const List *x = a.as<List>(), *y = b.as<List>(); x && y)
    return x->kind == y->kind && std::ranges::equal(x->items, y->items, equal);
  if (const Dict *x = a.as<Dict>(), *y = b.as<Dict>(); x && y)
    return x->entries.size() == y->entries.size() &&
           std::ranges::all_of(x->entries, [&](const auto &entry) {
             const Value *other = y->find(entry.first);
             return other && equal(entry.second, *other);
           });
  return (a.is_undefined() && b.is_undefined()) || a.is_same_as(b);
}

std::vector<Value> items_of(const Value &value) {
  std::vector<Value> items;
  if (const List *list = value.as<List>()) {
    items = list->items;
  } else if (const Dict *dict = value.as<Dict>()) {
    for (const auto &entry : dict->entries)
      items.push_back(entry.first);
  } else if (const Text *text = value.as<Text>()) {
    const std::vector<size_t> offsets = character_offsets(text->view());
    for (size_t i = 1; i < offsets.size(); ++i)
      items.emplace_back(text->slice(offsets[i - 1], offsets[i]));
  } else if (!value.is_undefined()) {
    fail_for_type("a list, dictionary or string", value);
  }
  spend(items.size());
  return items;
}

} // namespace nntrainer::jinja
