#pragma once

#include "nntrainer/text/jinja/text.h"

#include <concepts>
#include <functional>
#include <memory>
#include <variant>

namespace nntrainer::jinja {

class Value;
class Loop;
struct Arguments;
struct Dict;
struct List;
struct Namespace;

/// What a missing variable, attribute or item gives. It is false and empty, but has no attributes.
struct Undefined {
  std::string_view name; ///< for messages; may be empty
};

using Function = std::function<Value(const Arguments &)>;

/// A Python value. Copies share their content, which only a namespace can change.
class Value {
public:
  Value(Undefined undefined = {}) : content{undefined} {}
  Value(std::nullptr_t none) : content{none} {}
  Value(bool truth) : content{truth} {}
  Value(std::integral auto integer) : content{static_cast<int64_t>(integer)} {}
  Value(double number) : content{number} {}
  Value(const char *) = delete;
  Value(Text text);
  Value(List list);
  Value(Dict dict);
  Value(Namespace variables);
  Value(Function function);
  Value(Loop *loop) : content{loop} {}

  /// The content if it is a T, or else null.
  template <class T> const T *as() const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      return std::get_if<T>(&content);
    } else {
      const auto *shared = std::get_if<std::shared_ptr<const T>>(&content);
      return shared ? shared->get() : nullptr;
    }
  }
  bool is_undefined() const { return as<Undefined>(); }
  bool is_none() const { return as<std::nullptr_t>(); }
  /// Neither undefined nor none.
  bool is_given() const { return !is_undefined() && !is_none(); }
  /// As in Python, a boolean is one.
  bool is_integer() const { return as<int64_t>() || as<bool>(); }
  bool is_number() const { return is_integer() || as<double>(); }
  bool is_true() const;
  /// Python's `is`.
  bool is_same_as(const Value &other) const;

  // These throw if the value is of another type.
  const Text &text() const;
  const Dict &dict() const;
  int64_t integer() const;
  double number() const;

  /// "a string", or `the undefined "name"`.
  std::string description() const;

private:
  std::variant<Undefined, std::nullptr_t, bool, int64_t, double, std::shared_ptr<const Text>,
               std::shared_ptr<const List>, std::shared_ptr<const Dict>,
               std::shared_ptr<const Namespace>, std::shared_ptr<const Function>, Loop *>
      content;
};

struct List {
  /// A view is a range, or a dictionary's keys, values or items. A generator is the result of
  /// `map`, `select` and their like: it has no length, and is true even when empty.
  enum class Kind { List, Tuple, View, Generator };

  std::vector<Value> items;
  Kind kind = Kind::List;
  size_t nesting = 0; ///< set by Value
};

/// Keeps the order of insertion.
struct Dict {
  const Value *find(const Value &key) const;
  const Value *find(std::string_view key) const;
  void set(const Value &key, Value value);

  std::vector<std::pair<Value, Value>> entries;
  size_t nesting = 0; ///< set by Value
};

struct Namespace {
  mutable Dict variables;
};

bool equal(const Value &a, const Value &b);

/// What a loop over the value would visit.
std::vector<Value> items_of(const Value &value);

} // namespace nntrainer::jinja
