#include "nntrainer/text/jinja/access.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/builtins.h"
#include "nntrainer/text/jinja/characters.h"
#include "nntrainer/text/jinja/loop.h"

#include <algorithm>

namespace nntrainer::jinja {
namespace {

/// The positions that a slice takes from a sequence.
struct Stride {
  int64_t first, step, count;

  size_t operator[](int64_t i) const { return first + i * step; }
};

Stride stride_of(int64_t size, const Value &start, const Value &stop, const Value &given_step) {
  const int64_t step = given_step.is_none() ? 1 : std::max(given_step.integer(), -INT64_MAX);
  if (step == 0)
    fail("the step of a slice cannot be zero");
  const int64_t lowest = step > 0 ? 0 : -1, highest = lowest + size;
  const auto position = [&](const Value &given, int64_t otherwise) {
    if (given.is_none())
      return otherwise;
    return std::clamp(given.integer() + (given.integer() < 0 ? size : 0), lowest, highest);
  };
  const int64_t first = position(start, step > 0 ? lowest : highest);
  const int64_t distance =
      (position(stop, step > 0 ? highest : lowest) - first) * (step > 0 ? 1 : -1);
  return {first, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

const List *indexable_list(const Value &value) {
  const List *list = value.as<List>();
  return list && list->kind != List::Kind::Generator ? list : nullptr;
}

Value item_at(const Value &object, int64_t index) {
  const auto position_in = [&](size_t size) { return (index < 0 ? size : 0) + index; };
  if (const List *list = indexable_list(object)) {
    if (const size_t i = position_in(list->items.size()); i < list->items.size())
      return list->items[i];
  } else if (const Text *text = object.as<Text>()) {
    const std::vector<size_t> offsets = character_offsets(text->view());
    if (const size_t i = position_in(offsets.size() - 1); i < offsets.size() - 1)
      return text->slice(offsets[i], offsets[i + 1]);
  }
  return {};
}

} // namespace

Value attribute(const Value &object, std::string_view name) {
  if (object.is_undefined())
    fail("{} has no attribute \"{}\"", object.description(), name);
  if (Loop *const *loop = object.as<Loop *>())
    return (*loop)->attribute(name);
  // A method hides a dictionary's key of the same name.
  if (has_method(object, name))
    return Function{[](const Arguments &) -> Value { fail("a method cannot be called later"); }};
  const Dict *dict =
      object.as<Namespace>() ? &object.as<Namespace>()->variables : object.as<Dict>();
  const Value *value = dict ? dict->find(name) : nullptr;
  return value ? *value : Undefined{name};
}

Value subscript(const Value &object, const Value &key) {
  if (object.is_undefined())
    fail("{} has no items", object.description());
  if (const Value *value = object.as<Dict>() ? object.dict().find(key) : nullptr)
    return *value;
  if (key.is_integer())
    return item_at(object, key.integer());
  const Value value = key.as<Text>() ? attribute(object, key.text().view()) : Value{};
  return value.is_undefined() ? Value{} : value; // as the name may not outlive the key
}

Value slice(const Value &object, const Value &start, const Value &stop, const Value &step) {
  if (const List *list = indexable_list(object)) {
    const Stride stride = stride_of(list->items.size(), start, stop, step);
    List part{.kind = list->kind};
    for (int64_t i = 0; i < stride.count; ++i)
      part.items.push_back(list->items[stride[i]]);
    return part;
  }
  const Text *text = object.as<Text>();
  if (!text)
    fail("{} cannot be sliced", object.description());
  const std::vector<size_t> offsets = character_offsets(text->view());
  const Stride stride = stride_of(offsets.size() - 1, start, stop, step);
  if (stride.step == 1)
    return text->slice(offsets[stride.first], offsets[stride.first + stride.count]);
  Text part;
  for (int64_t i = 0; i < stride.count; ++i)
    part.append(*text, offsets[stride[i]], offsets[stride[i] + 1]);
  return part;
}

} // namespace nntrainer::jinja
